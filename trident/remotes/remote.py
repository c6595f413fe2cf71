"""What the pipeline needs of the place where a repository lives."""

from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from trident.remotes.pulls import Feedback, Offer, Pull

if TYPE_CHECKING:
    from trident.remotes.parts import Parts


class RemoteError(Exception):
    """The remote could not be reached or read. A later try may work."""


class Moved(RemoteError):
    """A branch was not where the caller expected it, so nothing was changed."""


class Busy(RemoteError):
    """The remote cannot be used just now, and that is no fault of this call."""

    # When to try again, if that is known.
    until: datetime | None = None


class Refused(RemoteError):
    """The remote will not take the change until a person does something."""


class Remote(Protocol):
    """Branches change only by compare-and-swap: `expected` is the present commit, or "" for no branch. Every call may
    be repeated after a crash, and then finds what the first one did."""

    @property
    def has_pull_requests(self) -> bool:
        """Without them a change needs no place, has no state of its own, and draws no feedback."""

    @property
    def parts(self) -> "Parts": ...

    def survey(self) -> tuple[str, dict[str, str]]:
        """The default branch ("" if there is none), and the tip of every branch."""

    def tips(self, *branches: str) -> dict[str, str]:
        """The tips of those of `branches` that exist, with their commits in the mirror."""

    def move(self, branch: str, commit: str, *, expected: str) -> None: ...

    def delete(self, branch: str, *, expected: str) -> None: ...

    def defused(self, text: str) -> str:
        """For a commit's message: reads the same, but mentions nobody and closes no issue there."""

    def propose(self, offer: Offer) -> Pull | None:
        """Have an open pull request for the pushed branch that shows the run's evidence, unless it has been merged."""

    def read(self, offer: Offer) -> Pull | None:
        """The pull request as it stands now, if there is one."""

    def retarget(self, offer: Offer) -> Pull | None: ...

    def report(self, offer: Offer) -> None:
        """Show the run's present verdict on the pull request's commit."""

    def feedback(self, offer: Offer, known: Collection[str]) -> list[Feedback]:
        """All but that with a `known` key."""

    def answer(self, offer: Offer, feedback: Feedback, text: str) -> None: ...

    def merge(self, offer: Offer, candidate: str, *, expected: str) -> str:
        """Put the offer's commit on the target, which `candidate` does for the tip `expected`. Returns the commit that
        the target got, or "" if the remote has queued the merge."""

    def close(self, offer: Offer, reason: str) -> Pull | None:
        """The branch stays."""
