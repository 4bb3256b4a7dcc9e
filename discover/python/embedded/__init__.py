"""Python inside other text: doctests, notebooks, quoted annotations and settings files."""
