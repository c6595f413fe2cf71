"""Reading a diff from the mirror, a screen at a time."""
