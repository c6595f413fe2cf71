"""What triage and the review of people's pull requests share: work that people ask for on GitHub."""
