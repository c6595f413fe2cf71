from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from briefs.debts import ledger
from trident.accounts.views import SignedIn, page_of, telling_refusal
from trident.projects.lookup import project_for, project_ids
from trident.projects.models import Role


def debt(request: SignedIn) -> HttpResponse:
    dismissed = "dismissed" in request.GET
    states = {"state__in": ["dismissed"] if dismissed else ledger.OWED}
    debts = ledger.debts_seen_by(request.user).filter(**states).select_related("project")
    if name := request.GET.get("project", ""):
        debts = debts.filter(project=project_for(request.user, name))
    context = {
        "page": page_of(request, debts.order_by("project__name", "-noted", "pk")),
        "chosen": name,
        "dismissed": dismissed,
        "writable": project_ids(request.user, Role.AUTHOR),
        "maintained": project_ids(request.user, Role.MAINTAINER),
    }
    return render(request, "briefs/library/debt.html", context)


@require_POST
def act(request: SignedIn, name: str) -> HttpResponse:
    """A row's own button sends `only`, and the buttons under the list act on the ticked `notes`."""
    project, action = project_for(request.user, name, Role.AUTHOR), request.POST.get("action", "brief")
    given = request.POST.getlist("only") or request.POST.getlist("notes")
    if action not in ("brief", "dismiss", "restore") or not all(each.isdecimal() and len(each) < 18 for each in given):
        raise BadRequest("Name the notes by their numbers, and one of the page's actions.")
    ids = {int(each) for each in given}
    with telling_refusal(request):
        if action == "brief":
            return redirect("brief", ledger.draft_from(request.user, project, ids))
        ledger.dismiss(request.user, project, ids, dismissed=action == "dismiss")
    return redirect(reverse("debt", query={"project": name}))
