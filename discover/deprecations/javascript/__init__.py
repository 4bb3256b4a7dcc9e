"""How JS/TS code marks a deprecation."""
