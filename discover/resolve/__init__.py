"""What names mean, in any language."""
