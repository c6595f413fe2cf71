"""Keeping open pages current: the fragments of each screen, the feed of events, and the sockets."""
