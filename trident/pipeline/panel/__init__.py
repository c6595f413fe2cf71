"""What several reviewers said, made into one list. Plain Python, for runs and for people's pull requests."""
