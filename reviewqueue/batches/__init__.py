"""A batch's live page, and deciding on its plans together."""
