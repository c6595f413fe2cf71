"""The closed room and its network gateway."""
