"""Keeping an old API out: what `migrate check` looks at, finds and fixes."""
