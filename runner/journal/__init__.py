"""The record of a run, written before the work tree is, from which the run can be finished or taken back."""
