"""Slices, and the checks that a change has to pass, whoever wrote it. `judging.judge` is the way in."""
