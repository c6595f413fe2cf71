"""The agents as an admin manages them: pages, API and commands."""
