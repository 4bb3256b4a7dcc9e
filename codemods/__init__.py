"""Computes: turns uses and a rule into edits, with no I/O. Internal, like every module here."""
