"""Autosave, revisions and conflicts. Whatever order saves arrive in, no text is lost."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from rapidfuzz.distance import Postfix, Prefix

from briefs.actions import set_text, title_of, write
from briefs.editor.images import copy_images
from briefs.editor.working import WorkingCopy
from briefs.lookup import brief_for
from briefs.models import Brief, Revision
from trident.accounts.models import User
from trident.errors import Conflict
from trident.projects.lookup import project_for
from trident.projects.models import Role

# One tab's autosaves share a revision for this long, or until they have deleted this many characters.
SITTING, SMALL_DELETION = timedelta(minutes=5), 80

CLOSED = "This brief has been archived or merged, so it can no longer be changed."


@dataclass(frozen=True)
class Saved:
    """`conflict` holds the tab's text, if that did not become the brief's."""

    brief: Brief
    conflict: Revision | None = None


def save(actor: User, copy: WorkingCopy) -> Saved:
    title = title_of(copy.text)
    with transaction.atomic():
        brief = _locked(_brief_of(actor, copy))
        if brief.tab == copy.tab and copy.sequence <= brief.sequence:
            return Saved(brief)
        follows = brief.tab == copy.tab or brief.version == copy.version
        if copy.text != brief.text:
            if not follows and brief.revisions.filter(tab=copy.tab, text=copy.text, contested=False).exists():
                # It was saved before, though the tab never heard so, and others have gone on from there.
                return Saved(brief)
            if brief.is_closed or not follows:
                return Saved(brief, _keep(actor, brief, copy, Revision.Kind.CONFLICT))
            write(brief, copy.text, title, copy.tab)
            _keep(actor, brief, copy, Revision.Kind.EDIT)
        if brief.tab == copy.tab:
            brief.sequence = copy.sequence
        if follows and copy.project != brief.project.name and not brief.run:
            brief.project = project_for(actor, copy.project, Role.AUTHOR)
            copy_images(brief)
        brief.intended = copy.intended
        brief.save(update_fields=["sequence", "project", "intended"])
        return Saved(brief)


@transaction.atomic
def restore(actor: User, brief: Brief, text: str) -> Brief:
    """The text that it replaces is a revision already."""
    brief = _locked(brief)
    require_open(actor, brief)
    if text != brief.text:
        set_text(actor, brief, text, title_of(text), Revision.Kind.RESTORE)
    return brief


@transaction.atomic
def choose(actor: User, brief: Brief, revision: Revision, *, take_it: bool) -> Brief:
    """Between a revision's text and the brief's. Both stay in the history either way."""
    brief.project.require(actor, Role.AUTHOR)
    Revision.objects.filter(pk=revision.pk).update(contested=False)
    return restore(actor, brief, revision.text) if take_it else brief


def remove_image(actor: User, brief: Brief, image: int) -> None:
    require_open(actor, brief)
    brief.attachments.remove(*brief.attachments.filter(pk=image).values_list("pk", flat=True))


def require_open(actor: User, brief: Brief) -> None:
    brief.project.require(actor, Role.AUTHOR)
    if brief.is_closed:
        raise Conflict(CLOSED)


def _locked(brief: Brief) -> Brief:
    return Brief.objects.select_for_update(of=["self"]).select_related("project", "run").get(pk=brief.pk)


def _brief_of(actor: User, copy: WorkingCopy) -> Brief:
    if copy.brief is not None:
        return brief_for(actor, copy.brief, Role.AUTHOR)
    fields = {"project": project_for(actor, copy.project, Role.AUTHOR), "author_id": actor.pk}
    brief = Brief.objects.get_or_create(began_in=copy.tab, defaults=fields)[0]
    return brief_for(actor, brief.pk, Role.AUTHOR)


def _keep(actor: User, brief: Brief, copy: WorkingCopy, kind: Revision.Kind) -> Revision:
    contested = kind == Revision.Kind.CONFLICT
    earlier = brief.revisions.filter(tab=copy.tab, contested=True)
    last = (earlier if contested else brief.revisions.exclude(kind=Revision.Kind.CONFLICT)).last()
    if last and (last.kind, last.tab) == (kind, copy.tab) and timezone.now() - last.created < SITTING:
        last.deleted += _deleted(last.text, copy.text)
        if last.deleted <= SMALL_DELETION:
            last.text = copy.text
            last.save(update_fields=["text", "deleted"])
            return last
    if contested:
        earlier.update(contested=False)
    return brief.revisions.create(
        kind=kind, text=copy.text, written_by=actor.username, tab=copy.tab, contested=contested
    )


def _deleted(old: str, new: str) -> int:
    """Never too few: all that lies between the first and the last change counts."""
    start = Prefix.similarity(old, new)
    return len(old) - start - Postfix.similarity(old[start:], new[start:])
