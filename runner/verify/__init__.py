"""Running the user's own tests, and keeping the largest part of a run that passes them."""
