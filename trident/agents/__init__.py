"""Coding agents as subprocesses with typed results."""
