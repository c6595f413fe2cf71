"""The back end on @anthropic-ai/sandbox-runtime: Seatbelt on macOS, and bubblewrap on Linux."""
