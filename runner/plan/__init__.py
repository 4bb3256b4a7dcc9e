"""The plan: one step a file, saved for review, gated before it runs, and with units for someone to fill in."""
