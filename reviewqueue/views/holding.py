"""Holding work back: one run for the person who takes it over, or every run."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from trident.accounts.models import User
from trident.accounts.views import SignedIn
from trident.errors import Conflict
from trident.pipeline.lookup import decision_for, run_for
from trident.pipeline.models import Run
from trident.projects.models import Role


@require_POST
def run_of_card(request: SignedIn, pk: int, action: Callable[[User, Run], object]) -> HttpResponse:
    run = run_for(request.user, decision_for(request.user, pk).job_id or 0, Role.MAINTAINER)
    try:
        action(request.user, run)
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("card", pk)


@require_POST
def everything(request: SignedIn, action: Callable[[User], object]) -> HttpResponse:
    action(request.user)
    return redirect("queue")
