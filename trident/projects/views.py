"""The settings pages. Only admins reach the forms."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, posted, status_of
from trident.agents.install import RELEASES, installed
from trident.agents.kinds import KINDS
from trident.projects import actions, agents
from trident.projects.crew import Crew
from trident.projects.forms import AgentForm, NewProjectForm, SettingsForm
from trident.projects.lookup import project_for
from trident.projects.models import Agent
from trident.projects.suggestions import suggestions_for


@dataclass(frozen=True)
class Cli:
    kind: str

    @property
    def label(self) -> str:
        return f"{Agent.Kind(self.kind).label} {RELEASES[self.kind].version}"

    @property
    def is_installed(self) -> bool:
        return installed(self.kind, settings.TRIDENT_HOME.tools) is not None

    @property
    def key_variable(self) -> str:
        return KINDS[self.kind].key_variable


CLIS = [Cli(kind) for kind in RELEASES]


def overview(request: SignedIn) -> HttpResponse:
    context = {"agents": Agent.objects.all(), "clis": CLIS} if request.user.is_admin else {}
    return render(request, "settings/overview.html", context)


def edit_agent(request: SignedIn, pk: int | None = None) -> HttpResponse:
    require_admin(request.user)
    agent = Agent() if pk is None else get_object_or_404(Agent, pk=pk)
    context: dict[str, object] = {"label": agent.label, "pk": pk, "has_key": bool(agent.sealed_key), "clis": CLIS}
    form = AgentForm(posted(request), agent)
    if form.is_valid():
        values = dict(form.cleaned_data)
        if values["kind"] in values.pop("take_key") and not values["api_key"]:
            values["api_key"] = agents.key_in_environment(request.user, values["kind"])
        with form.showing_refusal():
            messages.success(request, agents.save_agent(request.user, agent, **values).label, "saved")
            return redirect("settings")
    found = [cli for cli in CLIS if agents.key_in_environment(request.user, cli.kind)]
    context |= {"form": form, "keys_found": found}
    return render(request, "settings/agent.html", context, status=status_of(request))


@require_POST
def remove_agent(request: SignedIn, pk: int) -> HttpResponse:
    require_admin(request.user)
    agent = get_object_or_404(Agent, pk=pk)
    try:
        agents.remove_agent(request.user, agent)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("agent", pk)
    messages.success(request, agent.label, "removed")
    return redirect("settings")


@require_POST
def install_cli(request: SignedIn, kind: str) -> HttpResponse:
    problems = []
    try:
        agents.install_cli(request.user, kind)
    except ValidationError as error:
        problems = error.messages
    return render(request, "settings/cli.html", {"cli": Cli(kind), "problems": problems})


def add_project(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    form = NewProjectForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            where = {name: form.cleaned_data[name] for name in ("name", "source", "base")}
            project = actions.add_project(request.user, **where, settings=form.settings)
            messages.success(request, project.name, "added")
            return redirect("project", project.name)
    return render(request, "settings/new_project.html", {"form": form}, status=status_of(request))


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
