"""GitHub as the remote of a run: its pull request, the feedback on it, and the merge."""
