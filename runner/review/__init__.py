"""Stepping through a run's changes on a terminal."""
