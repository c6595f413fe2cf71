"""The run page: its steps, its diff, and comments on lines."""
