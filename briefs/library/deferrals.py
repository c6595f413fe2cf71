"""What briefs have left out of scope, and the new briefs that take it up."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from briefs.actions import create_brief
from briefs.block.titles import derived
from briefs.library.models import FollowUp
from trident.accounts.models import User, digest
from trident.jobs.models import Job
from trident.pipeline.contract import Contract, Gap, Item
from trident.pipeline.models import Run
from trident.projects.models import Project, Role

_GAP_ID = re.compile(r"\b(?:G|gaps? ?)\d", re.IGNORECASE)


@dataclass
class Deferral:
    project: Project
    contract: Contract
    item: Item
    follow_up: int | None = None

    @property
    def gaps(self) -> list[Gap]:
        return [gap for gap in self.contract.gaps if gap.id in self.item.gaps]

    @property
    def key(self) -> str:
        """From its words, not its id: it is the same item in a draft, in the run, and after a renumbering."""
        return digest(repr((self.project.pk, self.contract.spec, self.item.text, [gap.text for gap in self.gaps])))

    def as_brief(self, origin: str) -> Contract:
        """CURRENT is left to the writer, because the brief that deferred the item changes what it said."""
        gaps = self.gaps or [Gap(id="G1", text="")]
        if not _GAP_ID.search(" ".join([self.item.text, *(gap.text for gap in gaps)])):
            gaps = [Gap(id=f"G{number}", text=gap.text) for number, gap in enumerate(gaps, 1)]
        return Contract(
            title=derived(self.item.text),
            spec=self.contract.spec,
            current="",
            gaps=tuple(gaps),
            fixes=(Item(id="F1", text=self.item.text, gaps=tuple(gap.id for gap in gaps)),),
            out_of_scope=(),
            background=f"Deferred as {self.item.id} of {origin}, “{self.contract.title}”.",
        )


def runs_that_defer(actor: User) -> QuerySet[Run]:
    """Merged or under way, the newest first."""
    runs: QuerySet[Run] = Run.objects.visible_to(actor).exclude(state=Job.State.STOPPED)
    return runs.filter(version__body__out_of_scope__0__isnull=False).exclude(brief__archived=True).order_by("-pk")


def deferrals_of(runs: Iterable[Run]) -> list[tuple[Run, list[Deferral]]]:
    found = [(run, [Deferral(run.project, run.contract, item) for item in run.contract.out_of_scope]) for run in runs]
    _find_follow_ups([deferral for _, deferrals in found for deferral in deferrals])
    return found


@transaction.atomic
def follow_up(actor: User, deferral: Deferral, origin: str) -> int:
    """The id of the item's own brief, which is made if there is none."""
    deferral.project.require(actor, Role.AUTHOR)
    _find_follow_ups([deferral])
    if deferral.follow_up:
        return deferral.follow_up
    brief = create_brief(actor, deferral.project, deferral.as_brief(origin).as_text())
    FollowUp.objects.update_or_create(key=deferral.key, defaults={"brief": brief})
    return brief.pk


def _find_follow_ups(deferrals: list[Deferral]) -> None:
    """One that was archived, or moved to another project, no longer counts."""
    taken = FollowUp.objects.filter(key__in={deferral.key for deferral in deferrals}, brief__archived=False)
    briefs = {(key, project): brief for key, project, brief in taken.values_list("key", "brief__project", "brief")}
    for deferral in deferrals:
        deferral.follow_up = briefs.get((deferral.key, deferral.project.pk))
