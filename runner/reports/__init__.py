"""What a run shows: the diff, the summary, and the reports for programs."""
