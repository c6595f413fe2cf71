"""Deferred items, and a new brief from one."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from briefs.block import check
from briefs.library.deferrals import Deferral, deferrals_of, follow_up, runs_that_defer
from briefs.lookup import brief_for
from trident.accounts.views import SignedIn, page_of, telling_refusal
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for, project_ids
from trident.projects.models import Role

PAGE = 25


def deferred(request: SignedIn) -> HttpResponse:
    runs = runs_that_defer(request.user)
    if name := request.GET.get("project", ""):
        runs = runs.filter(project=project_for(request.user, name))
    page = page_of(request, list(runs.values_list("pk", flat=True)), PAGE)
    shown = Run.objects.filter(pk__in=list(page)).select_related("project", "version").order_by("-pk")
    context = {
        "page": page,
        "runs": deferrals_of(shown),
        "writable": project_ids(request.user, Role.AUTHOR),
        "chosen": name,
    }
    return render(request, "briefs/library/deferred.html", context)


@require_POST
def brief_from(request: SignedIn) -> HttpResponse:
    """Takes `item`, and `run` or `brief`. They may be in the address, since a live fragment has no form."""
    given = request.GET.dict() | request.POST.dict()
    source = "run" if "run" in given else "brief"
    try:
        pk = int(str(given.get(source)))
    except ValueError:
        raise BadRequest("Name a run or a brief by its number.") from None
    if source == "run":
        run = run_for(request.user, pk, Role.AUTHOR)
        project, contracts, origin = run.project, [run.contract], f"run {pk}"
    else:
        brief = brief_for(request.user, pk, Role.AUTHOR)
        project, contracts, origin = brief.project, check(brief.text).briefs[:1], f"B-{pk}"
    found = [Deferral(project, each, item) for each in contracts for item in each.out_of_scope]
    with telling_refusal(request):
        if chosen := next((deferral for deferral in found if deferral.item.id == given.get("item")), None):
            return redirect("brief", follow_up(request.user, chosen, origin))
        messages.error(request, f"That item is no longer in OUT OF SCOPE of {origin}.")
    return redirect("deferred")
