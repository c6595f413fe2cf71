"""The processes that Trident runs as."""
