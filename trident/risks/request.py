"""What a change is judged against, apart from its diff."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    contract: str = ""
    planned: Sequence[str] = ()
    # The admin's patterns, and the repository's.
    protected: Sequence[Sequence[str]] = ()
    # The shell lines of set-up, the checks and `test_one`.
    commands: Sequence[str] = ()
    # These two cost a query or a call of git, and few changes need them.
    proven_tests: Callable[[], Sequence[str]] = tuple
    read_before: Callable[[Iterable[str]], Mapping[str, bytes]] = lambda paths: {}
