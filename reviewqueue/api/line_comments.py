"""A person's comments on lines, which go with their next request for changes."""

from functools import partial

from django.http import Http404, HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from reviewqueue.api.diffs import FILE, comparison_for
from reviewqueue.runs import comments
from reviewqueue.runs.diff.markup import visible
from reviewqueue.runs.models import Comment
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, Body, Id, Removed, granted
from trident.pipeline.lookup import run_for
from trident.projects.models import Role

router = Router(tags=["Diffs"])
ONE = "/runs/{int:pk}/line-comments/{int:comment}"


class LineCommentText(Body):
    text: str


class LineCommentBody(LineCommentText):
    line: Id
    removed: bool = Field(False, description="The number counts the lines of the old side.")


class LineComment(Answer):
    id: int
    commit: str
    path: str
    line: int
    removed: bool
    quote: str
    text: str


def _comment_for(actor: User, pk: int, comment: int) -> Comment:
    if found := comments.unsent(actor, run_for(actor, pk, Role.MAINTAINER).pk).filter(pk=comment).first():
        return found
    raise Http404(f"You have no unsent comment {comment} on this run.")


@router.get("/runs/{int:pk}/line-comments", auth=Bearer(run_for), response=Page[LineComment])
def list_line_comments(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[LineComment]:
    """Yours that have not been sent."""
    return paging.of(comments.unsent(granted(request)[0], pk), _comment)


@router.post(
    FILE + "/comments", auth=Bearer(partial(comparison_for, role=Role.MAINTAINER)), response={201: LineComment}
)
def add_line_comment(
    request: HttpRequest, pk: int, key: str, number: int, body: LineCommentBody
) -> Status[LineComment]:
    """Comment on a line. It goes with your next request for changes."""
    actor, comparison = granted(request)
    comment = comments.begin(actor, comparison, comparison.file(number), body.line, removed=body.removed)
    comments.write(actor, comment, body.text)
    return Status(201, _comment(comment))


@router.put(ONE, auth=Bearer(_comment_for), response=LineComment)
def edit_line_comment(request: HttpRequest, pk: int, comment: int, body: LineCommentText) -> LineComment:
    """Reword a comment."""
    comments.write(*granted(request), body.text)
    return _comment(granted(request)[1])


@router.delete(ONE, auth=Bearer(_comment_for), response=Removed)
def delete_line_comment(request: HttpRequest, pk: int, comment: int) -> Removed:
    """Delete a comment."""
    granted(request)[1].delete()
    return Removed(id=comment)


def _comment(comment: Comment) -> LineComment:
    facts = {name: getattr(comment, name) for name in LineComment.model_fields}
    return LineComment.model_validate(facts | {"path": visible(comments.place_of(comment).path)})
