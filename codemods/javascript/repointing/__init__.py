"""What becomes of one specifier when a whole module is replaced or has moved."""
