"""Where briefs are written and read."""
