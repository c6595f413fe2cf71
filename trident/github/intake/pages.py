"""An intake's page: its items, a form that asks for one, and its settings."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from trident.accounts.actions import require_admin
from trident.accounts.forms import ActionForm
from trident.accounts.models import User
from trident.accounts.views import SignedIn, page_of, posted, status_of
from trident.github.intake.actions import change_intake
from trident.github.intake.models import Intake
from trident.github.models import Repository
from trident.projects.models import Role


class NumberForm(ActionForm):
    number = forms.IntegerField(min_value=1)


class IntakeForm(ActionForm):
    def __init__(self, data: QueryDict | None, intake: Intake) -> None:
        super().__init__(data, initial=intake.settings)
        self.fields.update(forms.fields_for_model(type(intake), intake.setting_names()))


def intake_page(
    request: SignedIn, intake: Intake, template: str, items: QuerySet[Any], ask: Callable[[User, Repository, int], None]
) -> HttpResponse:
    repository, data = intake.repository, posted(request)
    asks = data is not None and "number" in data
    if data is not None and not asks:
        require_admin(request.user)
    asking, form = NumberForm(data if asks else None), IntakeForm(None if asks else data, intake)
    if asking.is_valid():
        with asking.showing_refusal():
            ask(request.user, repository, asking.cleaned_data["number"])
            return redirect(request.path)
    if form.is_valid():
        with form.showing_refusal():
            change_intake(request.user, type(intake).of(repository), form.cleaned_data)
            messages.success(request, repository.project.name, "saved")
            return redirect(request.path)
    context = {
        "project": repository.project,
        "intake": intake,
        "page": page_of(request, items),
        "asking": asking,
        "form": form,
        "may_ask": intake.is_on and repository.project.permits(request.user, Role.MAINTAINER),
    }
    return render(request, template, context, status=status_of(request))
