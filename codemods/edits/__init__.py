"""Edits as byte ranges: making them, applying them to a snapshot, and checking the result."""
