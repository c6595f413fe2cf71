"""The settings pages for GitHub. Only admins reach them."""

import json
from collections.abc import Callable
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, posted, status_of, telling_refusal
from trident.errors import reason
from trident.github import connecting, repositories
from trident.github.forms import AppForm, HostForm, NewAppForm, RepositoryForm, TokenForm
from trident.github.hosts import addresses
from trident.github.lookup import connection_for, repository_for
from trident.github.manifest import creation_url, manifest
from trident.github.models import Connection
from trident.github.needs import PERMISSIONS
from trident.github.webhooks import hook_url
from trident.projects.views import added


def overview(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    form = NewAppForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            return _hand_over(request, addresses(form.cleaned_data["url"])[0], form.cleaned_data["organisation"])
    context = {"form": form, "connections": Connection.objects.all()}
    return render(request, "github/overview.html", context, status=status_of(request))


def _hand_over(request: SignedIn, web_url: str, organisation: str) -> HttpResponse:
    """GitHub takes a manifest only from a form that the person's browser posts."""
    key = uuid4()
    request.session[f"github-app-{key}"] = web_url
    context = {
        "action": creation_url(web_url, organisation, key),
        "manifest": json.dumps(manifest(key, lambda name: request.build_absolute_uri(reverse(name)))),
        "permissions": [each for each in PERMISSIONS if each.name != "workflows"],
        "public": settings.TRIDENT_PUBLIC_URL,
    }
    response = render(request, "github/manifest.html", context)
    response.form_target = web_url  # type: ignore[attr-defined]
    return response


def app_created(request: SignedIn) -> HttpResponse:
    """The state ties GitHub's answer to this session, so a link from someone else cannot plant their App."""
    require_admin(request.user)
    state = request.GET.get("state", "")
    try:
        if not (url := request.session.get(f"github-app-{state}")):
            raise ValidationError("That App was not started in this browser, or is connected already.")
        app = connecting.redeem_manifest(request.user, url=url, code=request.GET.get("code", ""), key=UUID(state))
    except ValidationError as error:
        messages.error(request, reason(error))
        return redirect("github")
    del request.session[f"github-app-{state}"]
    return redirect(app.install_url)


def app_installed(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    apps = list(Connection.objects.filter(kind=Connection.Kind.APP))
    return redirect("github_connection", apps[0].pk) if len(apps) == 1 else redirect("github")


def add_token(request: SignedIn) -> HttpResponse:
    return _connect(request, TokenForm(posted(request)), connecting.connect_token, "github/token.html")


def add_app(request: SignedIn) -> HttpResponse:
    return _connect(request, AppForm(posted(request)), connecting.connect_app, "github/app.html")


def _connect(request: SignedIn, form: HostForm, action: Callable[..., Connection], template: str) -> HttpResponse:
    require_admin(request.user)
    if (replaced := request.GET.get("replace", "")).isdecimal():
        old = connection_for(request.user, int(replaced))
        form.initial = {"url": old.web_url, "app_id": old.app_id}
    if form.is_valid():
        with form.showing_refusal():
            return redirect("github_connection", action(request.user, **form.cleaned_data).pk)
    context = {"form": form, "permissions": [each for each in PERMISSIONS if each.required]}
    return render(request, template, context, status=status_of(request))


def show_connection(request: SignedIn, pk: int) -> HttpResponse:
    connection = connection_for(request.user, pk)
    form = RepositoryForm(posted(request))
    if form.is_valid():
        with form.showing_refusal():
            which = {name: form.cleaned_data[name] for name in ("repository", "name", "base")}
            project = repositories.add_repository(request.user, connection, **which, settings=form.settings).project
            return added(request, project)
    offered, problems = [], []
    try:
        offered = [each for each in repositories.reachable(request.user, connection) if each["connection"] != pk]
    except ValidationError as error:
        problems = error.messages
    form.offer(offered)
    context = {
        "connection": connection,
        "repositories": connection.repositories.select_related("project"),
        "form": form,
        "offered": offered,
        "problems": problems,
        "hook_url": settings.TRIDENT_PUBLIC_URL and hook_url(connection.key),
        "poll_seconds": settings.TRIDENT_GITHUB_POLL_SECONDS,
    }
    return render(request, "github/connection.html", context, status=status_of(request))


@require_POST
def disconnect(request: SignedIn, pk: int) -> HttpResponse:
    connection = connection_for(request.user, pk)
    with telling_refusal(request):
        connecting.disconnect(request.user, connection)
        messages.success(request, connection.login, "removed")
        return redirect("github")
    return redirect("github_connection", pk)


@require_POST
def check_again(request: SignedIn, name: str) -> HttpResponse:
    repository = repository_for(request.user, name)
    with telling_refusal(request):
        repositories.check_again(request.user, repository)
    return redirect("github_connection", repository.connection_id)
