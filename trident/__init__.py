"""Trident's engine: it takes a contract to a merged change."""
