"""Calls: whether one fits a signature, and rewriting one by a template."""
