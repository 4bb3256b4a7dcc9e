"""The files: which there are, which hold a word, and their bytes, on disk or as a run has changed them."""
