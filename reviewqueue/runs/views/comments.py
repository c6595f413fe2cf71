"""Writing comments on the diff page. Each answer takes the place of one comment or its form."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from reviewqueue.runs.comments import begin, unsent, write
from reviewqueue.runs.diff.portions import Reader
from reviewqueue.runs.models import Comment
from reviewqueue.runs.views.diff import context_of, number, reader_for
from trident.accounts.views import SignedIn
from trident.errors import reason
from trident.projects.models import Role


@require_POST
def add(request: SignedIn, pk: int, token: str) -> HttpResponse:
    reader, data = reader_for(request, pk, token, Role.MAINTAINER), request.POST
    comparison = reader.notes.comparison
    file = comparison.file(number(data, "file"))
    try:
        comment = begin(request.user, comparison, file, number(data, "line"), removed=bool(data.get("removed")))
        write(request.user, comment, data.get("text", ""))
    except ValidationError as error:
        context = {"typed": data, "problem": reason(error)}
        return render(request, "runs/diff/comment_form.html", context_of(reader) | context, status=422)
    return _answer(request, reader, comment)


@require_POST
def edit(request: SignedIn, pk: int, token: str, comment: int) -> HttpResponse:
    reader = reader_for(request, pk, token, Role.MAINTAINER)
    found = get_object_or_404(unsent(request.user, pk), pk=comment)
    if "delete" in request.POST:
        found.delete()
        return _answer(request, reader, None)
    try:
        write(request.user, found, request.POST.get("text", ""))
    except ValidationError as error:
        found.refresh_from_db()
        context = {
            "comment": found,
            "astray": "astray" in request.POST,
            "typed": request.POST,
            "problem": reason(error),
        }
        return render(request, "runs/diff/comment.html", context_of(reader) | context, status=422)
    return _answer(request, reader, found)


def _answer(request: SignedIn, reader: Reader, comment: Comment | None) -> HttpResponse:
    context = {
        "comment": comment,
        "comments": reader.notes.positions(reader.notes.comments),
        "astray": "astray" in request.POST,
    }
    return render(request, "runs/diff/commented.html", context_of(reader) | context)
