"""A project's settings pages. Only admins reach the forms."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.module_loading import import_string

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, posted, status_of
from trident.projects import actions
from trident.projects.crew import Crew
from trident.projects.forms import NewProjectForm, SettingsForm
from trident.projects.lookup import project_for
from trident.projects.models import Project
from trident.projects.suggestions import suggestions_for


def add_project(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    form = NewProjectForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            where = {name: form.cleaned_data[name] for name in ("name", "source", "base")}
            project = actions.add_project(request.user, **where, settings=form.settings)
            return added(request, project)
    return render(request, "settings/new_project.html", {"form": form}, status=status_of(request))


def added(request: SignedIn, project: Project) -> HttpResponse:
    messages.success(request, project.name, "added")
    response: HttpResponse = import_string(settings.TRIDENT_NEW_PROJECT)(request, project)
    return response


def edit_project(request: SignedIn, name: str) -> HttpResponse:
    project = project_for(request.user, name)
    require_admin(request.user)
    form = SettingsForm(posted(request), project)
    if form.is_valid():
        with form.showing_refusal():
            base = form.cleaned_data["base"] if "base" in form.changed_data else None
            actions.change_project(request.user, project, settings=form.settings, allowed_hosts=form.hosts, base=base)
            messages.success(request, project.name, "saved")
            return redirect("project", project.name)
    context: dict[str, object] = {"form": form, "project": project, "suggested": suggestions_for(project)}
    try:
        context["crew"] = Crew.of(project.settings)
    except ValidationError as error:
        context["no_crew"] = error.messages
    return render(request, "settings/project.html", context, status=status_of(request))
