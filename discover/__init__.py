"""Reads: finds each occurrence of a name and what it is bound to. Internal, like every module here."""
