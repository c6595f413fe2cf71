"""The mirror of a repository, and checkouts of it."""
