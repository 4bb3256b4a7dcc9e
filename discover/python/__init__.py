"""Python: scopes, imports, strings that hold code, and the dynamic forms."""
