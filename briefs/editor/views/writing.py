"""Linting, saving and submitting a tab's working copy."""

import json

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from briefs.editor import saving, submitting
from briefs.editor.remarks import Remark
from briefs.editor.repository import look_again
from briefs.editor.review import Review, review
from briefs.editor.views.answers import refusing, state_of, views_of
from briefs.editor.working import WorkingCopy
from briefs.lookup import brief_for
from trident.accounts.views import SignedIn
from trident.errors import Conflict
from trident.projects.lookup import project_for
from trident.projects.models import Project, Role


@require_POST
@refusing
def lint(request: SignedIn) -> HttpResponse:
    """Writes nothing, and draws nothing that can be typed in."""
    copy = WorkingCopy.sent_with(request)
    # This runs at every pause in typing, so permission costs one query. The lookup is there to word the refusal.
    writable = Project.objects.visible_to(request.user, Role.AUTHOR).filter(name=copy.project)
    project = writable.first() or project_for(request.user, copy.project, Role.AUTHOR)
    brief = project.briefs.filter(pk=copy.brief).only("project", "run").first() if copy.brief else None
    try:
        found = review(project, copy.text, copy.intended, copy.brief)
    except ValidationError as error:
        found = Review(remarks=[Remark("error", "too_large", error.messages[0].rstrip("."))])
    coverage = found.coverage
    marks = {
        "levels": {remark.place: remark.level for remark in found.warnings + found.errors},
        "quotes": [quote.state for quote in found.quotes],
        "blocked": bool(found.errors),
        "running": bool(brief and brief.run_id),
    }
    context = {
        "review": found,
        "codes": {remark.code for remark in found.remarks},
        "coverage": coverage,
        "covered": sum(cover.ok for cover in coverage),
        "marks": json.dumps(marks),
        "project": project,
        "intended": copy.intended,
        "brief": brief,
        "contested": brief and brief.revisions.filter(contested=True).exclude(tab=copy.tab).defer("text"),
        "adopted": brief and submitting.adopted_contract(brief),
    }
    return render(request, "briefs/editor/lint.html", context)


@require_POST
@refusing
def view(request: SignedIn) -> HttpResponse:
    return JsonResponse(views_of(WorkingCopy.sent_with(request).text))


@require_POST
@refusing
def save(request: SignedIn) -> HttpResponse:
    copy = WorkingCopy.sent_with(request)
    saved = saving.save(request.user, copy)
    if not saved.conflict:
        # A tab may only build on a version whose text it has.
        version = saved.brief.version if saved.brief.text == copy.text else copy.version
        return JsonResponse({"brief": saved.brief.pk, "version": version})
    if saved.brief.is_closed:
        raise Conflict(f"{saving.CLOSED} Your text is kept on its page.")
    return JsonResponse({"brief": saved.brief.pk, "conflict": saved.conflict.pk})


@require_POST
@refusing
def submit(request: SignedIn) -> HttpResponse:
    copy = WorkingCopy.sent_with(request)
    brief = saving.save(request.user, copy).brief
    if brief.text != copy.text and not brief.is_closed:
        raise Conflict("Someone else has changed this brief. Compare the two texts, then submit again.")
    if brief.project.name != copy.project:
        raise Conflict(f"This brief has been moved to {brief.project.name}. Reload the page, then submit again.")
    look_again(request.user, brief.project)
    run = submitting.submit(request.user, brief, may_change_course=request.POST.get("course") == "change")
    return JsonResponse({"run": reverse("run", args=[run.pk])})


@refusing
def state(request: SignedIn, pk: int) -> HttpResponse:
    return JsonResponse(state_of(brief_for(request.user, pk)))


@require_POST
@refusing
def adopt(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk, Role.AUTHOR)
    return JsonResponse(state_of(submitting.adopt(request.user, brief)))
