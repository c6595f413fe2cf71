"""Creating briefs, and handing them to the pipeline."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from briefs.block import MAX_BYTES, check, contract_from
from briefs.block.limits import BRIEF_TOO_LARGE, exceeds
from briefs.models import Brief, Revision
from trident.accounts.models import User
from trident.agents.text import as_typed, storable
from trident.errors import TooLarge
from trident.pipeline.actions import revise_run, start_run
from trident.pipeline.contract import Contract
from trident.pipeline.models import Run
from trident.pipeline.ordering.chains import rank
from trident.projects.models import Project, Role


def create_brief(actor: User, project: Project, text: str = "", attachments: Collection[int] = ()) -> Brief:
    """The text need not be valid yet."""
    project.require(actor, Role.AUTHOR)
    text = stored_text(text)
    return _create(actor, project, text, title_of(text), attachments)


def submit_text(actor: User, project: Project, text: str, key: str = "", after: Collection[int] = ()) -> Run:
    """Start a run from a text, and keep that as a brief. Raises BriefTooLarge or InvalidBrief."""
    contract = contract_from(text)
    with transaction.atomic():
        run = start_run(
            actor, project, contract, source=storable(text), key=key, after=runs_named(actor, project, after)
        )
        if after:
            rank(project.pk)
        if not Brief.objects.filter(run=run).exists():
            _create(actor, project, stored_text(text), contract.title, run=run)
    return run


def runs_named(actor: User, project: Project, ids: Collection[int]) -> list[Run]:
    runs = Run.objects.visible_to(actor).filter(project=project).in_bulk(ids) if ids else {}
    if unknown := set(ids) - runs.keys():
        raise ValidationError(f"after: {project.name} has no run {min(unknown)}.")
    return list(runs.values())


def revise_text(actor: User, run: Run, text: str) -> Run:
    """Change a run's course from a text, which its brief then has. Raises BriefTooLarge or InvalidBrief."""
    contract = contract_from(text)
    with transaction.atomic():
        brief = Brief.objects.filter(run=run).first() or _create(actor, run.project, "", "", run=run)
        set_text(actor, brief, stored_text(text), contract.title, Revision.Kind.SUBMIT)
        return submit_brief(actor, brief, contract)


@transaction.atomic
def submit_brief(actor: User, brief: Brief, contract: Contract) -> Run:
    """Start the brief's run, or else change its course. `contract` is what the brief's text parses to."""
    brief.refresh_from_db(fields=["run"])
    attachments = list(brief.attachments.values_list("pk", flat=True))
    if brief.run:
        return revise_run(actor, brief.run, contract, source=brief.text, attachments=attachments)
    brief.run = start_run(actor, brief.project, contract, source=brief.text, attachments=attachments)
    brief.save(update_fields=["run"])
    return brief.run


def mark_submitted(brief: Brief) -> None:
    """In the history, the revision that holds its present text."""
    if last := brief.revisions.exclude(kind=Revision.Kind.CONFLICT).last():
        brief.revisions.filter(pk=last.pk).update(kind=Revision.Kind.SUBMIT)


@transaction.atomic
def set_text(actor: User, brief: Brief, text: str, title: str, kind: Revision.Kind) -> None:
    """Replace the text, and keep it as a revision."""
    brief.project.require(actor, Role.AUTHOR)
    write(brief, text, title)
    brief.revisions.create(kind=kind, text=text, written_by=actor.username)


def write(brief: Brief, text: str, title: str, tab: str = "") -> None:
    """The caller has checked permission, and keeps the revision."""
    fields = {"text": text, "title": title, "tab": tab, "version": F("version") + 1, "changed": timezone.now()}
    Brief.objects.filter(pk=brief.pk).update(**fields)
    brief.refresh_from_db(fields=list(fields))


def stored_text(text: str) -> str:
    """Browsers send CRLF, which must not count against the limit or show as a change."""
    text = as_typed(text)
    if exceeds(text, MAX_BYTES):
        raise TooLarge(BRIEF_TOO_LARGE)
    return text


def title_of(text: str) -> str:
    briefs = check(text).briefs
    return briefs[0].title if briefs else text.strip().partition("\n")[0][:200]


@transaction.atomic
def _create(
    actor: User, project: Project, text: str, title: str, attachments: Collection[int] = (), run: Run | None = None
) -> Brief:
    brief = Brief.objects.create(project=project, author_id=actor.pk, text=text, title=title, run=run)
    brief.attachments.add(*attachments)
    if text:
        kind = Revision.Kind.SUBMIT if run else Revision.Kind.EDIT
        brief.revisions.create(kind=kind, text=text, written_by=actor.username)
    return brief
