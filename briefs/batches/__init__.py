"""Handing over many briefs at once."""
