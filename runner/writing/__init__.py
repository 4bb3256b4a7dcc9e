"""The one writer: a change set goes to the work tree through a journal, and can be resumed or undone."""
