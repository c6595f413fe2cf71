"""Comments on a job, and the mentions in them."""

import re
from collections.abc import Collection, Iterator

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from reviewqueue.together.models import Comment, Mention
from reviewqueue.together.team import team_of, tell
from trident.accounts.models import User
from trident.accounts.models.tokens import Scope
from trident.agents.text import as_typed
from trident.errors import TooLarge
from trident.jobs.models import Job
from trident.projects.models import Project, Role

MAX_COMMENT, MAX_SHOWN = 5000, 100
# Not the middle of an email address.
MENTION = re.compile(r"(?<![\w@])@([\w.@+-]{1,160})")


def mentions_in(text: str, names: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and name of each. A name may be in any case, and a sentence's full stop may follow it."""
    folded = {name.lower(): name for name in names}
    for match in MENTION.finditer(text):
        for word in (match[1], match[1].rstrip(".@+-")):
            if name := word if word in names else folded.get(word.lower()):
                yield match.start(), match.start(1) + len(word), name
                break


def job_for(actor: User, pk: int) -> Job:
    """A run, or any job that has had a card."""
    job = Job.objects.visible_to(actor).select_related("project").filter(pk=pk).first()
    if job is None or not (job.kind == Job.RUN or job.decisions.exists()):
        raise Http404("There is no such run or card.")
    return job


def comment_for(actor: User, pk: int) -> Comment:
    """One that the actor may delete."""
    seen = Comment.objects.filter(job__project__in=Project.objects.visible_to(actor))
    found = seen.select_related("job").filter(pk=pk).first()
    if found is None:
        raise Http404(f"There is no comment {pk}.")
    actor.scope.require(Scope.SUBMIT)
    if not (actor.maintains_everything or found.author_id == actor.pk):
        raise PermissionDenied("Only its writer or an admin may delete a comment.")
    return found


@transaction.atomic
def comment(actor: User, job: Job, text: str) -> Comment:
    """A name that is not of someone who can see the project stays plain text, whether or not it is an account's."""
    job.project.require(actor, Role.VIEWER)
    actor.scope.require(Scope.SUBMIT)
    text = as_typed(text).strip()
    if not text:
        raise ValidationError("Write a comment.")
    if len(text) > MAX_COMMENT:
        raise TooLarge(f"A comment holds at most {MAX_COMMENT:,} characters; this one has {len(text):,}.")
    team = {each.username: each for each in team_of(job.project_id)}
    names = sorted({name for _, _, name in mentions_in(text, team)})
    new = job.discussion.create(author_id=actor.pk, written_by=actor.username, text=text, mentioned=names)
    others = [team[name] for name in names if name != actor.username]
    Mention.objects.bulk_create(Mention(comment=new, user=each) for each in others)
    tell(actor, job, "commented", others)
    return new


@transaction.atomic
def delete(actor: User, pk: int) -> None:
    gone = comment_for(actor, pk)
    tell(actor, gone.job, "comment_deleted", [])
    gone.delete()


def newest(job: int) -> dict[str, object]:
    """The context of templates/together/comments.html."""
    found = list(Comment.objects.filter(job=job).order_by("-pk")[: MAX_SHOWN + 1])
    return {"comments": found[:MAX_SHOWN][::-1], "has_older": len(found) > MAX_SHOWN}


def unseen_mentions(actor: User) -> QuerySet[Comment]:
    mine = Mention.objects.filter(user=actor.pk).values("comment")
    seen = Comment.objects.filter(pk__in=mine, job__project__in=Project.objects.visible_to(actor))
    return seen.select_related("job").order_by("-pk")


def mark_seen(actor: User, job: int) -> None:
    unseen = Mention.objects.filter(user=actor, comment__job=job)
    if unseen.exists():
        unseen.delete()
