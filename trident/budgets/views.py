"""A project's budgets page, and the form on the card of a spent budget."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, posted, status_of
from trident.budgets import actions, purses
from trident.budgets.amounts import Spent
from trident.budgets.forms import LimitsForm
from trident.errors import Conflict
from trident.jobs.models import Attempt
from trident.pipeline.lookup import decision_for
from trident.projects.actions import change_project
from trident.projects.lookup import project_for
from trident.projects.models import Role


def budgets(request: SignedIn, name: str) -> HttpResponse:
    project = project_for(request.user, name)
    require_admin(request.user)
    forms = {scope: LimitsForm(posted(request), each.amounts, prefix=scope) for scope, each in project.settings.budgets}
    if all(form.is_valid() for form in forms.values()):
        chosen = {scope: form.limits.amounts for scope, form in forms.items()}
        change_project(request.user, project, settings={"budgets": chosen})
        messages.success(request, f"Budgets of {project.name}", "saved")
        return redirect("budgets", project.name)
    spent = Spent.by(Attempt.objects.filter(job__project=project))
    context = {"project": project, "forms": forms, "purses": purses.of_project(project), "spent": spent}
    return render(request, "budgets/page.html", context, status=status_of(request))


@require_POST
def raise_budget(request: SignedIn, pk: int) -> HttpResponse:
    decision, form = decision_for(request.user, pk, Role.MAINTAINER), LimitsForm(request.POST)
    if form.is_valid():
        with form.showing_refusal():
            try:
                actions.raise_budget(request.user, decision, form.limits, request.POST.get("message", ""))
            except Conflict as error:
                raise ValidationError(str(error)) from None
            messages.success(request, "The new budget", "saved")
            return redirect("next_card", pk)
    messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
    return redirect("card", pk)
