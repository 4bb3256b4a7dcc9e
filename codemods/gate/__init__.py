"""Units, and the checks that a rewrite of one has to pass, whoever wrote it. `verdict.judge` is the way in."""
