"""How Python code is rewritten."""
