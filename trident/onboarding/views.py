"""Onboarding's page. Only admins reach it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from trident.accounts.views import SignedIn, posted, status_of, telling_refusal
from trident.jobs.models import Job
from trident.onboarding import actions, handover
from trident.onboarding.forms import ConfirmationForm, RecipeForm
from trident.onboarding.models import Onboarding, Trial
from trident.onboarding.recipe import Recipe
from trident.onboarding.report import report
from trident.projects.models import Project
from trident.supplies.api import project_to_supply

EXAMPLE = 'setup = ""\n\n[checks]\ntests = ""\n'


def page(request: SignedIn, name: str) -> HttpResponse:
    project = project_to_supply(request.user, name)
    job = actions.latest_onboarding(project)
    trial = job.trial if job else None
    initial = {"recipe": (trial and trial.recipe.toml) or EXAMPLE, "test": trial and trial.test}
    form = RecipeForm(posted(request), initial=initial)
    if form.is_valid():
        with form.showing_refusal():
            actions.start_onboarding(request.user, project, form.cleaned_data["recipe"], test=form.cleaned_data["test"])
            return redirect("onboarding", name)
    context = {"project": project, "form": form, **(_standing(job) if job else {})}
    return render(request, "onboarding/page.html", context, status=status_of(request))


def progress(request: SignedIn, name: str) -> HttpResponse:
    """Polled while the job runs. What follows it needs the whole page."""
    project = project_to_supply(request.user, name)
    job = actions.latest_onboarding(project)
    if not job or job.state != Job.State.ACTIVE:
        return HttpResponseClientRefresh()
    return render(request, "onboarding/progress.html", {"project": project, **_standing(job)})


def arrive(request: SignedIn, project: Project) -> HttpResponse:
    """Where a page goes once it has added a project. Named in the setting TRIDENT_NEW_PROJECT."""
    if not actions.needs_onboarding(project):
        return redirect("project", project.name)
    actions.start_onboarding(request.user, project)
    return redirect("onboarding", project.name)


@require_POST
def start(request: SignedIn, name: str) -> HttpResponse:
    actions.start_onboarding(request.user, project_to_supply(request.user, name), afresh="afresh" in request.POST)
    return redirect("onboarding", name)


@require_POST
def stop(request: SignedIn, name: str) -> HttpResponse:
    with telling_refusal(request):
        actions.stop_onboarding(request.user, project_to_supply(request.user, name))
    return redirect("onboarding", name)


@require_POST
def confirm(request: SignedIn, name: str) -> HttpResponse:
    project, form = project_to_supply(request.user, name), ConfirmationForm(request.POST)
    if form.is_valid():
        with telling_refusal(request):
            given = form.cleaned_data
            actions.confirm(request.user, project, given["trial"], accept_repair=given["accept_repair"])
    return redirect("onboarding", name)


@require_POST
def add_file(request: SignedIn, name: str) -> HttpResponse:
    with telling_refusal(request):
        return redirect("run", handover.add_file(request.user, project_to_supply(request.user, name)).pk)
    return redirect("onboarding", name)


def _standing(job: Onboarding) -> dict[str, object]:
    told = report(job)
    context: dict[str, Any] = {"onboarding": told, "run": job.file_run, "can_add_file": handover.can_add_file(job)}
    if told["green"] and (trial := job.green):
        context["green"] = next(each for each in told["trials"] if each["id"] == trial.pk)
        changed = {change["place"].split(".")[0] for change in context["green"]["changes"]}
        context["lines"] = _lines(trial.proven, {key: why for key, why in job.reasons.items() if key not in changed})
    elif job.state == Job.State.ACTIVE and (trial := job.trial):
        context["lines"] = _lines(trial.recipe, job.reasons if trial.origin == Trial.Origin.DETECTED else {})
    return context


def _lines(recipe: Recipe, reasons: dict[str, str]) -> list[tuple[str, str, str]]:
    """Each reason is given once."""
    unsaid = dict(reasons)
    return [(".".join(place), value, unsaid.pop(place[0], "")) for place, value in recipe.lines.items()]
