"""A run's change as a remote with pull requests sees it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from pydantic import BaseModel, ConfigDict


class State(StrEnum):
    WAITING = auto()  # In line for a place.
    OPENING = auto()  # It has its place, and may be open already.
    OPEN = auto()
    CLOSED = auto()
    MERGED = auto()


class Verdict(StrEnum):
    PENDING = auto()
    PASSED = auto()
    FAILED = auto()
    BROKEN = auto()  # Cancelled, or never started. That says nothing about the change.
    NONE = auto()


class Check(BaseModel):
    """One result of the remote's own CI."""

    model_config = ConfigDict(frozen=True)

    name: str
    verdict: Verdict
    url: str = ""


class Pull(BaseModel):
    """A pull request, as it stood when it was last read."""

    model_config = ConfigDict(frozen=True)

    state: State
    number: int = 0
    url: str = ""
    head: str = ""
    target: str = ""
    # When `head` was first seen, which is how long CI has had to report on it.
    since: datetime | None = None
    ci: Verdict = Verdict.PENDING
    checks: tuple[Check, ...] = ()
    # CI has reported on an earlier commit, so silence means that it is late. `owed` failed there, and has yet to pass.
    had_ci: bool = False
    owed: tuple[str, ...] = ()
    # Results that the remote may have, but does not let Trident read.
    unseen: str = ""
    # The remote wants the target merged into the branch first.
    behind: bool = False
    queued: bool = False
    # The merge queue has just taken it out again, unmerged, and how often that has happened.
    dropped: bool = False
    drops: int = 0
    # Changes whenever a refusal may have lost its cause.
    conditions: str = ""
    # The commit that Trident has asked the remote to merge.
    asked: str = ""
    # Trident is closing it, so finding it closed says nothing about what people want.
    closing: bool = False
    merge_commit: str = ""
    merged_by: str = ""
    # What people did to it there, for the receipt.
    notes: tuple[str, ...] = ()

    @property
    def has_place(self) -> bool:
        return self.state in (State.OPENING, State.OPEN)

    @property
    def stored(self) -> dict[str, object]:
        return self.model_dump(mode="json")

    def noting(self, note: str) -> "Pull":
        return self.but(notes=(*self.notes, note))

    def but(self, **changes: object) -> "Pull":
        return self.model_copy(update=changes)

    def at(self, head: str) -> "Pull":
        """Nothing that was known about the last commit holds for a new one, except what to expect of CI."""
        if head == self.head:
            return self
        passed = {check.name for check in self.checks if check.verdict == Verdict.PASSED}
        failed = {check.name for check in self.checks if check.verdict == Verdict.FAILED}
        owed, had_ci = tuple(sorted(set(self.owed) - passed | failed)), self.had_ci or bool(passed or failed)
        fresh = {"since": None, "checks": (), "ci": Verdict.PENDING, "queued": False, "dropped": False}
        return self.but(head=head, behind=False, owed=owed, had_ci=had_ci, **fresh)

    def names(self, verdict: Verdict) -> str:
        return ", ".join(check.name for check in self.checks if check.verdict == verdict)


@dataclass(frozen=True)
class Offer:
    """What a run asks the remote to merge."""

    run: int
    branch: str
    head: str
    target: str
    pull: Pull | None = None


@dataclass(frozen=True)
class Feedback:
    """Something said on a pull request that Forge is to deal with."""

    # The same each time it is read.
    key: str
    author: str
    # "person", "bot" or "ci".
    source: str
    text: str
    url: str = ""
    place: str = ""
    # Where the answer belongs, in the remote's own terms.
    thread: str = ""
