"""Where a repository lives and merges happen."""
