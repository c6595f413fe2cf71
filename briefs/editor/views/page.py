"""The editor's page, and the brief as those who cannot edit it read it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from briefs.block import MAX_BYTES, MAX_ITEMS, TEMPLATE, check
from briefs.block.limits import BRIEF_TOO_LARGE
from briefs.editor.images import IMAGE_TOO_LARGE, MAX_IMAGE_BYTES, MEDIA_TYPES
from briefs.editor.pins import changed_quotes
from briefs.editor.repository import warm
from briefs.editor.views.answers import state_of, views_of
from briefs.lookup import brief_for
from briefs.models import Brief, Template
from trident.accounts.views import SignedIn
from trident.jobs.models import Decision
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role

LIMITS = {
    "bytes": MAX_BYTES,
    "tooLarge": BRIEF_TOO_LARGE,
    "items": MAX_ITEMS,
    "imageBytes": MAX_IMAGE_BYTES,
    "imageTooLarge": IMAGE_TOO_LARGE,
}


# Going back to a stored page would show a text that has since been saved over.
@never_cache
def new_brief(request: SignedIn) -> HttpResponse:
    writable, text = Project.objects.visible_to(request.user, Role.AUTHOR), ""
    if number := request.GET.get("template"):
        templates = Template.objects.visible_to(request.user, Role.AUTHOR)
        template = get_object_or_404(templates, pk=_pk(number))
        project, text = template.project, template.text
    elif number := request.GET.get("decision"):
        drafted = Decision.objects.visible_to(request.user, Role.AUTHOR).filter(subject__has_key="brief")
        decision = get_object_or_404(drafted, pk=_pk(number))
        assert decision.project is not None
        project, text = decision.project, decision.subject["brief"]
    elif name := request.GET.get("project"):
        project = project_for(request.user, name, Role.AUTHOR)
    elif last := Brief.objects.filter(author=request.user, project__in=writable).order_by("changed").last():
        project = last.project
    elif first := writable.first():
        project = first
    else:
        return render(request, "briefs/editor/no_project.html")
    state = {"brief": None, "project": project.name, "version": 0, "intended": [], **views_of(text)}
    return _editor(request, project, state, {"wish": request.GET.get("request", "")})


@never_cache
def brief(request: SignedIn, pk: int) -> HttpResponse:
    found = brief_for(request.user, pk)
    context: dict[str, Any] = {"brief": found, "images": found.attachments.defer("content")}
    may_write = found.project.permits(request.user, Role.AUTHOR)
    if may_write and not found.is_closed:
        return _editor(request, found.project, state_of(found), context)
    contracts = check(found.text).briefs
    if len(contracts) == 1:
        context |= {"contract": contracts[0], "changed": changed_quotes(found.project, contracts[0])}
    context |= {"may_write": may_write, "contested": found.revisions.filter(contested=True)}
    return render(request, "briefs/editor/reading.html", context)


def _pk(number: str) -> int:
    return int(number) if number.isdecimal() and len(number) < 18 else 0


def _editor(request: SignedIn, project: Project, state: dict[str, Any], context: dict[str, Any]) -> HttpResponse:
    warm(project)
    context |= {
        "project": project,
        "writable": Project.objects.visible_to(request.user, Role.AUTHOR),
        "start": {"state": state, "limits": LIMITS, "user": request.user.pk},
        "example": TEMPLATE,
        "media_types": MEDIA_TYPES,
        "focused": True,
    }
    return render(request, "briefs/editor/page.html", context)
