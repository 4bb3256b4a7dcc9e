"""What is marked deprecated, in the repository and in what it has installed."""
