"""Edits as byte ranges: making them, and applying them to a snapshot."""
