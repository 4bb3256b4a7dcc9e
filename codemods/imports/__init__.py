"""The way from a use to the API: what becomes of each import on it, and how the use spells NEW."""
