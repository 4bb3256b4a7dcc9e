"""Holding a result to what its report is going to say."""
