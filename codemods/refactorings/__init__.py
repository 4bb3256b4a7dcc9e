"""One file for each kind of change. `choose` picks one for a rule, and `planning` has the steps that they share."""
