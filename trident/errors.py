"""How an action refuses, beside Django's ValidationError (bad input) and PermissionDenied."""

from django.core.exceptions import ValidationError


class Conflict(Exception):
    """The request made sense for a state that has passed, such as a decision that is already settled."""


class TooLarge(ValidationError):
    """A text or a file is over its limit of size. A form shows it like any other bad input, and the API answers 413."""


def reason(error: Exception) -> str:
    """A refusal as text for a person. A ValidationError's own `str` is that of a list."""
    return " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
