"""Where people follow runs and make decisions."""
