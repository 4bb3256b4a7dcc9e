"""Asking a type checker what the resolver cannot tell."""
