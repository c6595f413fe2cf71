"""GitHub's failures, as the exceptions of a remote."""

from datetime import datetime

from trident.remotes.remote import Busy, Refused


class Unavailable(Busy):
    """GitHub is down, or the limit is spent. A write that ends like this may have happened."""

    until: datetime

    def __init__(self, reason: str, until: datetime) -> None:
        super().__init__(f"Waiting for GitHub. {reason}".strip())
        self.reason, self.until = reason, until


class Rejected(Refused):
    """GitHub understood and said no, so nothing was changed. `message` is in its own words."""

    def __init__(self, status: int, message: str, summary: str = "GitHub refused a request.") -> None:
        super().__init__(f"{summary}\n\n{message}")
        self.status, self.message = status, message


class Missing(Rejected):
    """It does not exist, or the credential may not see it."""
