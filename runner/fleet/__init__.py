"""`--repos`: the ordinary run in each of many repositories."""
