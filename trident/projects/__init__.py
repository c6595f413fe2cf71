"""Repositories, their settings, and the agents that work on them."""
