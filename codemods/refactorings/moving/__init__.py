"""The parts of a move of a definition."""
