"""Issues on GitHub become briefs."""
