"""`--deprecated`: a rule for each deprecated API that the repository may use."""
