"""Making a batch: choose drafts, then put them in order."""

import secrets
from contextlib import suppress

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from briefs.batches.actions import start_batch
from briefs.batches.entries import MAX_BRIEFS, Entry
from briefs.block import BriefTooLarge, InvalidBrief
from briefs.library.models import Import
from briefs.models import Brief
from trident.accounts.forms import ActionForm
from trident.accounts.views import SignedIn, posted, status_of
from trident.budgets.forms import LimitsForm
from trident.errors import Conflict
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

MAX_LISTED = 500


class OrderForm(ActionForm):
    title = forms.CharField(required=False)
    key = forms.CharField(initial=secrets.token_urlsafe, widget=forms.HiddenInput)
    # The version of each brief that the page was opened with.
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, briefs: list[Brief]) -> None:
        super().__init__(data, initial={"seen": " ".join(str(brief.version) for brief in briefs)})
        self.briefs = briefs
        for brief in briefs:
            others = [(f"B-{other.pk}", other.title[:200]) for other in briefs if other != brief]
            self.fields[f"after_{brief.pk}"] = forms.MultipleChoiceField(
                choices=others, required=False, widget=forms.CheckboxSelectMultiple, label="It comes after"
            )

    def clean_seen(self) -> None:
        if self.cleaned_data["seen"] != self.initial["seen"]:
            self.add_error(None, "A brief has changed since this page was opened. Read it, then start the batch.")

    @property
    def rows(self) -> list[dict[str, object]]:
        return [{"brief": each, "after": self[f"after_{each.pk}"], "stated": _stated(each)} for each in self.briefs]

    @property
    def entries(self) -> list[Entry]:
        return [Entry(each.text, each, f"B-{each.pk}", self.cleaned_data[f"after_{each.pk}"]) for each in self.briefs]


def choose(request: SignedIn) -> HttpResponse:
    writable = list(Project.objects.visible_to(request.user, Role.AUTHOR))
    project, chosen = writable[0] if len(writable) == 1 else None, _ids(request, "brief")
    if imports := _ids(request, "import"):
        done = get_object_or_404(Import.objects.visible_to(request.user, Role.AUTHOR), pk=imports[0])
        project, chosen = (
            done.project,
            [each["brief"] for each in done.outcomes if each["brief"] and not each["errors"]],
        )
    elif name := request.GET.get("project"):
        project = project_for(request.user, name, Role.AUTHOR)
    drafts = project.briefs.filter(run=None, archived=False).defer("text") if project else Brief.objects.none()
    listed = {*drafts.filter(pk__in=chosen[:MAX_LISTED]), *drafts.order_by("-changed")[:MAX_LISTED]}
    context = {
        "writable": writable,
        "project": project,
        "drafts": sorted(listed, key=lambda brief: (brief.pk not in chosen, brief.pk)),
        "chosen": chosen,
        "refused": "refused" in request.GET,
        "most": MAX_BRIEFS,
    }
    return render(request, "batches/choose.html", context)


def order(request: SignedIn, name: str) -> HttpResponse:
    project, chosen = project_for(request.user, name, Role.AUTHOR), _ids(request, "brief")
    briefs = list(project.briefs.filter(pk__in=chosen).order_by("pk")[: MAX_BRIEFS + 1])
    if not 1 <= len(briefs) <= MAX_BRIEFS:
        return redirect(reverse("new_batch", query={"project": project.name, "brief": chosen, "refused": 1}))
    form, budget = OrderForm(posted(request), briefs), LimitsForm(posted(request), prefix="budget")
    if form.is_valid() and budget.is_valid():
        with form.showing_refusal():
            given = {name: form.cleaned_data[name] for name in ("title", "key")}
            try:
                return redirect(
                    "batch", start_batch(request.user, project, form.entries, limits=budget.limits, **given).pk
                )
            except Conflict as error:
                raise ValidationError(str(error)) from None
    context = {"project": project, "form": form, "budget": budget}
    return render(request, "batches/order.html", context, status=status_of(request))


def _ids(request: SignedIn, name: str) -> list[int]:
    return [int(each) for each in request.GET.getlist(name) if each.isascii() and each.isdecimal() and len(each) < 19]


def _stated(brief: Brief) -> list[str]:
    with suppress(BriefTooLarge, InvalidBrief):  # Starting the batch says what is wrong.
        return Entry(brief.text).stated
    return []
