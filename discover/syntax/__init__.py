"""Syntax trees, of whole files and of code inside other files."""
