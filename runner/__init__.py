"""Acts: the loop, the plan, the journal, reports and the command line. Internal, like every module here."""
