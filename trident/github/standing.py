"""How a connected repository is doing, for its page and the API."""

from dataclasses import dataclass

from trident.github.models import Repository
from trident.github.permissions import Permission, named


@dataclass(frozen=True)
class Standing:
    repository: Repository

    @property
    def missing(self) -> list[Permission]:
        return [each for each in named(self.repository.lacking) if each.required]

    @property
    def optional(self) -> list[Permission]:
        return [each for each in named(self.repository.lacking) if not each.required]

    @property
    def problem(self) -> str:
        """Why something could not be read."""
        failing = self.repository.rereads.exclude(problem="").order_by("pk").first()
        return " ".join(failing.problem.split()) if failing else ""
