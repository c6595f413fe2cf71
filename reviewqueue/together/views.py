import re

from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviewqueue.queue import Filters
from reviewqueue.runs.screen import RunScreen
from reviewqueue.runs.views.run import page
from reviewqueue.together import assigning, discussion, presence
from trident.accounts.views import SignedIn, telling_refusal
from trident.errors import reason
from trident.jobs.models import Decision, Job
from trident.pipeline.lookup import decision_for
from trident.projects.models import Role


@require_POST
def assign(request: SignedIn, pk: int) -> HttpResponse:
    with telling_refusal(request):
        assigning.assign(request.user, decision_for(request.user, pk, Role.MAINTAINER), request.POST.get("to", ""))
    return HttpResponseRedirect(reverse("card", args=[pk]) + Filters.of(request.GET).query)


@require_POST
def here(request: SignedIn, pk: int) -> HttpResponse:
    job, tab = decision_for(request.user, pk).job_id, request.POST.get("tab", "")
    assert job is not None
    if not re.fullmatch("[a-z0-9]{1,40}", tab):
        raise BadRequest("A tab is named by up to 40 small letters and digits.")
    if "gone" in request.POST:
        presence.leave(request.user, tab, job)
    else:
        presence.arrive(request.user, tab, job)
    return HttpResponse(status=204)


def comments(request: SignedIn, pk: int) -> HttpResponse:
    """Leads to where the job's comments are shown now. A POST answers with the form, and with any text refused."""
    job = discussion.job_for(request.user, pk)
    if request.method == "POST":
        context: dict[str, object] = {"job": job}
        try:
            discussion.comment(request.user, job, text := request.POST.get("text", ""))
        except ValidationError as error:
            context |= {"text": text, "problem": reason(error)}
        return render(request, "together/composer.html", context, status=422 if "problem" in context else 200)
    discussion.mark_seen(request.user, job.pk)
    card = job.decisions.last()
    if card and (card.state in Decision.PENDING or job.kind != Job.RUN):
        return HttpResponseRedirect(reverse("card", args=[card.pk]) + "#comments")
    return redirect("run_comments", job.pk)


def of_run(request: SignedIn, pk: int) -> HttpResponse:
    response = page(request, RunScreen(pk, "comments"))
    discussion.mark_seen(request.user, pk)
    return response


@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    discussion.delete(request.user, pk)
    return HttpResponse()
