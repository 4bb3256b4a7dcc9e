"""The terms that every language shares. These are plain values, and none of them looks anything up."""
