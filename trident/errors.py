"""How an action refuses, beside Django's ValidationError (bad input) and PermissionDenied."""


class Conflict(Exception):
    """The request made sense for a state that has passed, such as a decision that is already settled."""
