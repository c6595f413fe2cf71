"""The run: from a contract to a merge."""
