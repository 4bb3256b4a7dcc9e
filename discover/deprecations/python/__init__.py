"""How Python code marks a deprecation."""
