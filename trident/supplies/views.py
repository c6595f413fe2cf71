"""The pages for what a project's rooms are given. Only admins reach them."""

from contextlib import suppress

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from trident.accounts.views import SignedIn, posted, status_of
from trident.projects.actions import change_project
from trident.projects.settings import Policy
from trident.supplies import actions
from trident.supplies.api import project_to_supply
from trident.supplies.forms import ServicesForm, SupplyForm
from trident.supplies.models import Supply


def environment(request: SignedIn, name: str) -> HttpResponse:
    project = project_to_supply(request.user, name)
    lists = {kind: project.supplies.filter(kind=kind) for kind in Supply.Kind.values}
    return render(request, "supplies/environment.html", {"project": project, **lists})


@never_cache
@sensitive_post_parameters("value")
def edit_supply(request: SignedIn, name: str, kind: str = "", pk: int | None = None) -> HttpResponse:
    project = project_to_supply(request.user, name)
    row = Supply(project=project, kind=kind) if pk is None else get_object_or_404(project.supplies, pk=pk)
    form = SupplyForm(posted(request), request.FILES, row)
    if form.is_valid():
        with form.showing_refusal():
            chosen = {key: form.cleaned_data[key] for key in ("name", "given_to", "secret")}
            saved = actions.supply(request.user, project, row.kind, content=form.content, **chosen)
            messages.success(request, saved.name, "saved")
            return redirect("environment", project.name)
    context = {"project": project, "row": row, "form": form}
    return render(request, "supplies/supply.html", context, status=status_of(request))


@require_POST
def remove_supply(request: SignedIn, name: str, pk: int) -> HttpResponse:
    row = get_object_or_404(project_to_supply(request.user, name).supplies, pk=pk)
    actions.remove_supply(request.user, row)
    messages.success(request, row.name, "removed")
    return redirect("environment", name)


def services(request: SignedIn, name: str) -> HttpResponse:
    project = project_to_supply(request.user, name)
    form = ServicesForm(posted(request), project)
    if form.is_valid():
        with form.showing_refusal():
            change_project(request.user, project, settings=form.cleaned_data)
            messages.success(request, project.name, "saved")
            return redirect("services", project.name)
    in_effect = project.settings.services
    if in_effect is None:
        with suppress(ValidationError):  # A run says what is wrong with the file.
            in_effect = Policy.at(project.mirror, project.tip).services
    rows = [(key, each, each.kind_as(key), each.port_as(key)) for key, each in (in_effect or {}).items()]
    context = {"project": project, "form": form, "services": rows}
    return render(request, "supplies/services.html", context, status=status_of(request))
