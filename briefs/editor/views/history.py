"""A brief's revisions: comparing one with the present text, and choosing between them."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from briefs.editor import saving
from briefs.editor.comparing import compare
from briefs.editor.views.answers import refusing, state_of
from briefs.lookup import brief_for
from briefs.models import Revision
from trident.accounts.views import SignedIn
from trident.projects.models import Role

PAGE = 200


@refusing
def history(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk)
    newest = brief.revisions.reverse()
    asked = request.GET.get("revision", "")
    chosen: Revision | None
    if asked.isdecimal():
        chosen = get_object_or_404(newest, pk=asked[:18])
    else:
        chosen = newest.exclude(text=brief.text).first() or newest.first()
    # The list ends well past the chosen one, so that choosing the last shows older ones.
    length = PAGE + (newest.filter(pk__gt=chosen.pk).count() if chosen else 0)
    context = {
        "revisions": newest.defer("text")[:length],
        "present": newest.exclude(kind=Revision.Kind.CONFLICT).defer("text").first(),
        "chosen": chosen,
        "rows": compare(brief.text, chosen.text) if chosen and chosen.text != brief.text else [],
    }
    return render(request, "briefs/editor/history.html", context)


@require_POST
@refusing
def choose(request: SignedIn, pk: int, revision: int) -> HttpResponse:
    brief = brief_for(request.user, pk, Role.AUTHOR)
    chosen = get_object_or_404(brief.revisions, pk=revision)
    take_it = request.POST.get("keep") == "revision"
    return JsonResponse(state_of(saving.choose(request.user, brief, chosen, take_it=take_it)))
