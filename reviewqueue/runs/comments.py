"""A person's comments on lines, which gather into one request for changes."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet

from reviewqueue.runs.diff.comparison import Comparison, Place
from reviewqueue.runs.diff.files import File, decoded, encoded
from reviewqueue.runs.diff.markup import visible
from reviewqueue.runs.models import Comment
from trident.accounts.models import User
from trident.agents.text import as_typed, shorten
from trident.database.statements import prepared
from trident.errors import TooLarge
from trident.jobs.actions import MAX_MESSAGE
from trident.jobs.models import Decision
from trident.projects.models import Role

MAX_QUOTE = 200


def unsent(actor: User, run_id: int | None) -> QuerySet[Comment]:
    undone = Q(sent_with__decided=None) | Q(sent_with__decided__gt=F("sent"))
    return Comment.objects.filter(Q(sent=None) | undone, Q(run__pk=run_id), person=actor.pk)


list_unsent = prepared(unsent)


def place_of(comment: Comment) -> Place:
    return Place(decoded(bytes(comment.path)), comment.line, comment.removed)


def gathered(actor: User, decision: Decision) -> str:
    """The actor's comments as Forge gets them, placed in the decision's commit. It is "" if there are none."""
    comments = list(unsent(actor, decision.job_id).select_related("run__project"))
    if not comments:
        return ""
    comparison = Comparison(comments[0].run, decision.subject["start"], decision.subject["head"])
    return "\n\n".join(_entry(each, comparison.locate(place_of(each), each.commit)) for each in comments)


def discard(actor: User, decision: Decision) -> None:
    """For when a request for changes has settled the decision. Undoing it brings the comments back."""
    decision = Decision.objects.get(pk=decision.pk)
    unsent(actor, decision.job_id).update(sent_with=decision, sent=decision.decided)


def _entry(comment: Comment, place: Place | None) -> str:
    if place is None:
        heading = f"{visible(place_of(comment).path)}, line {comment.line} of an earlier commit, changed since"
    elif place.removed:
        heading = f"{visible(place.path)}, removed line {place.line}"
    else:
        heading = f"{visible(place.path)}:{place.line}"
    return f"{heading}\n> {comment.quote}\n{comment.text}"


def begin(actor: User, comparison: Comparison, file: File, line: int, *, removed: bool) -> Comment:
    """Not yet saved, and without words."""
    text = comparison.texts([file]).get(file.number)
    lines = [] if text is None else text.old if removed else text.new
    if not 1 <= line <= len(lines):
        raise ValidationError(f"This file has no line {line}.")
    return Comment(
        run=comparison.run,
        person=actor,
        commit=comparison.old if removed else comparison.new,
        path=encoded(file.old.path if removed else file.new.path),
        line=line,
        removed=removed,
        quote=visible(shorten(lines[line - 1].rstrip("\r\n"), MAX_QUOTE)),
    )


@transaction.atomic
def write(actor: User, comment: Comment, text: str) -> None:
    run = comment.run
    run.project.require(actor, Role.MAINTAINER)
    comment.text = as_typed(text).strip()
    if not comment.text:
        raise ValidationError("Write a comment.")
    # Each is measured with its longest heading, so that they still fit after the lines have changed.
    length = len("\n\n".join(_entry(each, None) for each in [*unsent(actor, run.pk).exclude(pk=comment.pk), comment]))
    if length > MAX_MESSAGE:
        raise TooLarge(
            f"A request for changes holds at most {MAX_MESSAGE:,} characters, and your comments would come to "
            f"{length:,}. Shorten this one, or send the others first."
        )
    comment.save()
