from itertools import islice

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from briefs.routines import actions, lookup
from briefs.routines.forms import RoutineForm
from briefs.routines.models import Proposal, Routine
from briefs.routines.schedule import in_words, slots_after
from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, page_of, posted, status_of, telling_refusal
from trident.budgets import amounts
from trident.projects.lookup import project_for, project_ids
from trident.projects.models import Project, Role

PAGE = 10


def routines(request: SignedIn) -> HttpResponse:
    """The open proposals of all projects, or of the chosen one, whose routines are listed too."""
    choices, name = list(Project.objects.visible_to(request.user)), request.GET.get("project", "")
    project = project_for(request.user, name) if name else choices[0] if len(choices) == 1 else None
    proposals = lookup.proposals_seen_by(request.user).in_state(*Proposal.OPEN)
    rows = [(each, in_words(each.schedule), _last(each)) for each in lookup.routines_of(project)] if project else []
    context = {
        "project": project,
        "choices": choices,
        "rows": rows,
        "proposals": proposals.filter(project=project) if project else proposals,
        "writable": project_ids(request.user, Role.AUTHOR),
    }
    return render(request, "routines/list.html", context)


def new(request: SignedIn, name: str) -> HttpResponse:
    project = project_for(request.user, name)
    require_admin(request.user)
    form = RoutineForm(posted(request), Routine(project=project, kind=Routine.Kind.OWN))
    if form.is_valid():
        with form.showing_refusal():
            return _saved(
                request, actions.add_routine(request.user, project, form.cleaned_data["name"], **form.settings)
            )
    context = {"project": project, "routine": form.routine, "form": form}
    return render(request, "routines/routine.html", context, status=status_of(request))


def routine(request: SignedIn, name: str, routine: str) -> HttpResponse:
    project = project_for(request.user, name)
    found = lookup.routine_of(project, routine)
    if request.method == "POST":
        require_admin(request.user)
    form = RoutineForm(posted(request), found)
    if form.is_valid():
        with form.showing_refusal():
            return _saved(request, actions.change_routine(request.user, project, routine, **form.settings))
    page = page_of(request, lookup.history_of(found), PAGE)
    context = {
        "project": project,
        "routine": found,
        "form": form,
        "when": in_words(found.schedule),
        "slots": list(islice(slots_after(timezone.now(), found.schedule, found.zone), 3)),
        "limits": [amounts.in_words(unit, amount) for unit, amount in found.budget.items()],
        "page": page,
        "history": [(job, amounts.Spent.by(job.attempts.all())) for job in page],
        "last": _last(found),
        "maintains": project.permits(request.user, Role.MAINTAINER),
    }
    return render(request, "routines/routine.html", context, status=status_of(request))


@require_POST
def run(request: SignedIn, name: str, routine: str) -> HttpResponse:
    actions.run_routine(request.user, project_for(request.user, name), routine)
    return redirect("routine", name, routine)


@require_POST
def stop(request: SignedIn, name: str, routine: str) -> HttpResponse:
    actions.stop_routine(request.user, project_for(request.user, name), routine)
    return redirect("routine", name, routine)


@require_POST
def delete(request: SignedIn, name: str, routine: str) -> HttpResponse:
    with telling_refusal(request):
        actions.remove_routine(request.user, project_for(request.user, name), routine)
        messages.success(request, routine, "removed")
    return redirect(reverse("routines", query={"project": name}))


@require_POST
def decline(request: SignedIn, pk: int) -> HttpResponse:
    with telling_refusal(request):
        declined = actions.decline_proposal(request.user, lookup.proposal_for(request.user, pk, Role.AUTHOR))
        messages.success(request, declined.brief.title, "removed")
    return redirect(reverse("routines", query=request.GET))


def _saved(request: SignedIn, saved: Routine) -> HttpResponse:
    messages.success(request, saved.title)
    return redirect("routine", saved.project.name, saved.name)


def _last(of: Routine) -> object:
    return of.jobs.order_by("pk").last() if of.pk else None
