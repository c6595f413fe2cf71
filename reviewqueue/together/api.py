from datetime import datetime
from functools import partial

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from reviewqueue.together import assigning, discussion, presence
from reviewqueue.together.models import Comment, Mention
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Removed, granted
from trident.jobs.models import Decision, Job
from trident.pipeline.lookup import decision_for, run_for
from trident.projects.models import Role

router = Router(tags=["Working together"])


class AssigneeBody(Body):
    assignee: str | None = Field(description="An account's name, or null for anyone.")


class DecisionPeople(Answer):
    assignee: str | None
    assignable: list[str] = Field(description="Those who could approve it.")
    present: list[str] = Field(description="Those who have its card open.")


class DiscussionBody(Body):
    text: str


class DiscussionComment(Answer):
    id: int
    run: int | None
    by: str
    text: str
    mentioned: list[str]
    created: datetime


def _job_of_decision(actor: User, pk: int) -> Job | None:
    return decision_for(actor, pk).job


@router.get("/decisions/{int:pk}/people", auth=Bearer(decision_for), response=DecisionPeople)
def show_decision_people(request: HttpRequest, pk: int) -> DecisionPeople:
    """Whose a decision is, whose it could be, and who is looking at it."""
    return _people(granted(request)[1])


@router.put(
    "/decisions/{int:pk}/assignee", auth=Bearer(partial(decision_for, role=Role.MAINTAINER)), response=DecisionPeople
)
def assign_decision(request: HttpRequest, pk: int, body: AssigneeBody) -> DecisionPeople:
    """Assign a decision to someone who could approve it."""
    actor, decision = granted(request)
    assigning.assign(actor, decision, body.assignee or "")
    return _people(decision)


@router.get("/runs/{int:pk}/discussion", auth=Bearer(run_for), response=Page[DiscussionComment])
def list_run_discussion(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[DiscussionComment]:
    """People's comments on a run and its cards, oldest first."""
    return paging.of(granted(request)[1].discussion.all(), _comment)


@router.get("/decisions/{int:pk}/discussion", auth=Bearer(_job_of_decision), response=Page[DiscussionComment])
def list_decision_discussion(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[DiscussionComment]:
    """The comments that a card shows, oldest first."""
    return list_run_discussion(request, pk, paging)


@router.post("/runs/{int:pk}/discussion", auth=Bearer(run_for), response={201: DiscussionComment})
def discuss_run(request: HttpRequest, pk: int, body: DiscussionBody) -> Status[DiscussionComment]:
    """Comment on a run. Each `@name` that can see the project gets a notice, and no agent is told."""
    actor, job = granted(request)
    return Status(201, _comment(discussion.comment(actor, job, body.text)))


@router.post("/decisions/{int:pk}/discussion", auth=Bearer(_job_of_decision), response={201: DiscussionComment})
def discuss_decision(request: HttpRequest, pk: int, body: DiscussionBody) -> Status[DiscussionComment]:
    """Comment on a card, as on a run."""
    return discuss_run(request, pk, body)


@router.delete("/discussion/{int:pk}", auth=Bearer(discussion.comment_for), response={204: None})
def delete_discussion_comment(request: HttpRequest, pk: int) -> Status[None]:
    """Delete your own comment, or as an admin anyone's."""
    discussion.delete(granted(request)[0], pk)
    return Status(204, None)


@router.get("/mentions", response=Page[DiscussionComment])
def list_mentions(request: HttpRequest, paging: Query[Paging]) -> Page[DiscussionComment]:
    """The comments that mention you and that you have not opened on a page, newest first."""
    return paging.of(discussion.unseen_mentions(granted(request)[0]), _comment)


@router.delete("/mentions/{int:pk}", response=Removed)
def dismiss_mention(request: HttpRequest, pk: int) -> Removed:
    """Take a comment off your mentions, as opening it on a page does."""
    Mention.objects.filter(user=granted(request)[0], comment__pk=pk).delete()
    return Removed(id=pk)


def _people(decision: Decision) -> DecisionPeople:
    return DecisionPeople(
        assignee=assigning.assignee_of(decision) or None,
        assignable=assigning.deciders(decision),
        present=presence.present().get(decision.job_id or 0, []),
    )


def _comment(each: Comment) -> DiscussionComment:
    run = each.job_id if each.job.kind == Job.RUN else None
    return DiscussionComment(
        id=each.pk, run=run, by=each.written_by, text=each.text, mentioned=each.mentioned, created=each.created
    )
