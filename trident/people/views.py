"""An admin's pages of people and invitations."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from trident.accounts import resets
from trident.accounts.actions import require_admin
from trident.accounts.models import Provider
from trident.accounts.views import SignedIn, posted, status_of
from trident.accounts.ways import ways_of
from trident.people import actions, invitations
from trident.people.forms import InvitationForm, RolesForm
from trident.people.members import roles_of
from trident.people.signin.providers import origin_of
from trident.projects.actions import set_role
from trident.projects.lookup import project_for
from trident.projects.models import Project


def people(request: SignedIn) -> HttpResponse:
    context = {
        "people": [(each, roles_of(each), ways_of(each)) for each in actions.everyone(request.user)],
        "invitations": invitations.open_invitations(request.user),
        "providers": Provider.objects.all(),
    }
    return render(request, "people/list.html", context)


@never_cache
def invite(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    form = InvitationForm(posted(request), _no_roles())
    if form.is_valid():
        with form.showing_refusal():
            roles = {name: role for name, role in form.changed_roles.items() if role}
            said = {name: form.cleaned_data[name] for name in ("note", "admin", "days")}
            invitation, secret = invitations.invite(request.user, roles=roles, **said)
            return _show_link(request, reverse("join", args=[secret]), invitation=invitation)
    return render(request, "people/invite.html", {"form": form}, status=status_of(request))


@require_POST
def revoke(request: SignedIn, pk: int) -> HttpResponse:
    messages.success(request, invitations.revoke(request.user, pk).note, "removed")
    return redirect("people")


@never_cache
def person(request: SignedIn, person: str) -> HttpResponse:
    shown = actions.person_for(request.user, person)
    form = RolesForm(posted(request), _no_roles() | roles_of(shown))
    if form.is_valid():
        with form.showing_refusal():
            if request.POST.get("do") == "reset":
                secret = resets.give_reset_link(request.user, shown, drop_factors="drop_factors" in request.POST)
                return _show_link(request, reverse("reset", args=[secret]), person=shown, hours=resets.HOURS)
            return _change(request, person, form)
    context = {"person": shown, "form": form, "ways": ways_of(shown)}
    return render(request, "people/person.html", context, status=status_of(request))


@transaction.atomic
def _change(request: SignedIn, name: str, form: RolesForm) -> HttpResponse:
    actor, do = request.user, request.POST.get("do")
    if do == "remove":
        actions.remove_person(actor, name)
        messages.success(request, name, "removed")
        return redirect("people")
    if do == "restore":
        actions.restore_person(actor, name)
    elif do in ("promote", "demote"):
        actions.set_admin(actor, name, do == "promote")
    for project, role in form.changed_roles.items():
        set_role(actor, project_for(actor, project), name, role)
    messages.success(request, name)
    return redirect("settings") if (do, name) == ("demote", actor.username) else redirect("person", name)


def _no_roles() -> dict[str, str]:
    return dict.fromkeys(Project.objects.values_list("name", flat=True), "")


def _show_link(request: SignedIn, path: str, **about: object) -> HttpResponse:
    return render(request, "people/link.html", {"url": origin_of(request) + path, **about})
