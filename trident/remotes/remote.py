"""What the pipeline needs of the place where a repository lives."""

from typing import Protocol


class RemoteError(Exception):
    """The remote could not be reached or read. A later try may work."""


class Moved(RemoteError):
    """A branch was not where the caller expected it, so nothing was changed."""


class Busy(RemoteError):
    """Another call to this remote is taking long. That is no fault of this one."""


class Refused(RemoteError):
    """The remote will not take the change until a person does something."""


class Remote(Protocol):
    """Branches change only by compare-and-swap: `expected` is the present commit, or "" for no branch."""

    def survey(self) -> tuple[str, dict[str, str]]:
        """The default branch ("" if there is none), and the tip of every branch."""

    def tips(self, *branches: str) -> dict[str, str]:
        """The tips of those of `branches` that exist, with their commits in the mirror."""

    def move(self, branch: str, commit: str, *, expected: str) -> None: ...

    def delete(self, branch: str, *, expected: str) -> None: ...
