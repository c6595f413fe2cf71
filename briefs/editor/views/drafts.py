"""“Draft it for me”: starting the job, watching it, and putting it away."""

import json

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from briefs.drafting import DraftResult, dismiss_drafting, latest_drafting, start_drafting
from briefs.editor.form import Form
from briefs.editor.saving import require_open
from briefs.editor.views.answers import refusing, views_of
from briefs.lookup import brief_for
from trident.accounts.views import SignedIn
from trident.jobs.models import Attempt

PROGRESS_LINES = 5


@refusing
def draft(request: SignedIn, pk: int) -> HttpResponse:
    job = latest_drafting(request.user, brief_for(request.user, pk))
    context: dict[str, object] = {"job": job}
    if job and job.result:
        result = DraftResult.model_validate(job.result)
        forms = {"drafted": Form.of(result.as_contract()).model_dump(), "written": views_of(job.written)["form"]}
        context |= {"result": result, "forms": json.dumps(forms), "attempt": job.attempts.filter(role="draft").last()}
    elif job and (attempt := job.attempts.filter(state=Attempt.State.RUNNING).last()):
        context |= {"attempt": attempt, "progress": attempt.log.splitlines()[-PROGRESS_LINES:]}
    return render(request, "briefs/editor/draft.html", context)


@require_POST
@refusing
def start(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk)
    require_open(request.user, brief)
    start_drafting(request.user, brief, request.POST.get("request", "").replace("\r\n", "\n"))
    return draft(request, pk)


@require_POST
@refusing
def dismiss(request: SignedIn, pk: int) -> HttpResponse:
    dismiss_drafting(request.user, brief_for(request.user, pk))
    return draft(request, pk)
