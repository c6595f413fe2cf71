"""Tokens: making, recognising and revoking them."""
