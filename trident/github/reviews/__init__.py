"""Argus reviews people's pull requests."""
