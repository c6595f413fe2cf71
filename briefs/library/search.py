"""Finds briefs by their words, project, state and author."""

import re
from dataclasses import dataclass
from unicodedata import normalize

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, QuerySet, Value, When

from briefs.library.models import Wording
from briefs.models import Brief
from trident.accounts.models import User
from trident.jobs.models import Decision, Job
from trident.projects.lookup import project_for

MAX_QUERY = 200
BATCH = 500

# Accents, the vowel points of Hebrew and Arabic, and what cannot be seen. Other scripts' marks tell words apart.
_IGNORED = re.compile("[\x00\xad\u0300-\u036f\u05b0-\u05bc\u05c1\u05c2\u064b-\u0652\u200b-\u200f\u2060\ufe0f\ufeff]")
_TERM = re.compile(r'["“]([^"”]*)["”]?|([^\s"“]+)')


class State(models.TextChoices):
    DRAFT = "draft"
    UNDER_WAY = "under-way", "Under way"
    NEEDS_A_PERSON = "needs-a-person", "Needs a person"
    STOPPED = "stopped"
    MERGED = "merged"
    ARCHIVED = "archived"


STATE = Case(
    When(archived=True, then=Value(State.ARCHIVED)),
    When(run=None, then=Value(State.DRAFT)),
    When(run__state=Job.State.FINISHED, then=Value(State.MERGED)),
    When(run__state=Job.State.STOPPED, then=Value(State.STOPPED)),
    When(
        Exists(Decision.objects.filter(job=OuterRef("run"), state__in=Decision.PENDING).order_by()),
        then=Value(State.NEEDS_A_PERSON),
    ),
    default=Value(State.UNDER_WAY),
)


def fold(text: str) -> str:
    """The same for spellings that differ only in case, accents, width or spacing."""
    text = _IGNORED.sub("", normalize("NFKD", text).casefold()).replace("ı", "i").replace("’", "'")
    return " ".join(normalize("NFC", text).split())


@dataclass(frozen=True)
class Search:
    """A blank field matches all, except that archived briefs must be asked for."""

    q: str = ""
    project: str = ""
    state: str = ""
    author: str = ""

    @property
    def terms(self) -> set[str]:
        return {fold(phrase or word) for phrase, word in _TERM.findall(self.q)} - {""}

    def run(self, actor: User) -> tuple[list[int], int]:
        """The ids, last changed first, and how many archived briefs were left out. One pass serves count and page."""
        found: QuerySet[Brief] = Brief.objects.visible_to(actor)
        if self.project:
            found = found.filter(project=project_for(actor, self.project))
        if self.author:
            found = found.filter(author__username=self.author)
        if self.state:
            found = found.alias(state=STATE).filter(state=self.state)
        if self.terms:
            _catch_up(found)
            found = found.filter(*(models.Q(wording__folded__contains=term) for term in self.terms))
        rows = list(found.order_by("-changed", "-pk").values_list("pk", "archived"))
        ids = [pk for pk, archived in rows if self.state or not archived]
        return ids, len(rows) - len(ids)


def _catch_up(briefs: QuerySet[Brief]) -> None:
    """Folds the briefs that changed since the last search, so that no save pays for it or can forget it."""
    behind = briefs.filter(models.Q(wording=None) | models.Q(wording__version__lt=F("version")))
    ids = list(behind.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        rows = Brief.objects.filter(pk__in=ids[start : start + BATCH]).values_list("pk", "version", "text")
        wordings = [Wording(brief_id=pk, version=version, folded=fold(f"B-{pk} {text}")) for pk, version, text in rows]
        Wording.objects.bulk_create(
            wordings, update_conflicts=True, unique_fields=["brief"], update_fields=["version", "folded"]
        )
