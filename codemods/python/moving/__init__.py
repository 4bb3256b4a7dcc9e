"""Moving a Python definition to another module."""
