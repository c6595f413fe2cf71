"""Trying and repairing a new project's commands, and the run that adds its trident.toml."""
