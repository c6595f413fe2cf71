"""The brief editor."""
