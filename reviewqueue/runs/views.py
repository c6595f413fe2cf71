from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from reviewqueue.listing import runs_seen_by
from reviewqueue.runs.diff import read_diff
from reviewqueue.runs.screen import RunScreen
from trident.accounts.models import User
from trident.accounts.views import SignedIn
from trident.errors import Conflict
from trident.jobs.models import Decision, Job
from trident.pipeline.lookup import decision_for, run_for
from trident.projects.lookup import project_for
from trident.projects.models import Role

PAGE = 50


def runs(request: SignedIn) -> HttpResponse:
    found, project = runs_seen_by(request.user).order_by("-pk"), None
    if name := request.GET.get("project"):
        project = project_for(request.user, name)
        found = found.filter(project=project)
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    return render(request, "runs/list.html", {"page": page, "project": project})


def run(request: SignedIn, pk: int, tab: str = "steps", attempt: int = 0) -> HttpResponse:
    return _page(request, RunScreen(pk, tab, attempt))


def run_diff(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk)
    return _diff(request, run, run.start, run.head)


def card_diff(request: SignedIn, pk: int) -> HttpResponse:
    """Exactly what a merge card is about, wherever its run has got to since."""
    card = decision_for(request.user, pk)
    if card.kind != Decision.Kind.MERGE or card.job is None:
        raise Http404("Only a merge card has a diff.")
    return _diff(request, card.job, card.subject["start"], card.subject["head"], card=card)


@require_POST
def control(request: SignedIn, pk: int, action: Callable[[User, Job], None]) -> HttpResponse:
    try:
        action(request.user, run_for(request.user, pk, Role.MAINTAINER))
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("run", pk)


def _diff(request: SignedIn, job: Job, start: str, head: str, card: Decision | None = None) -> HttpResponse:
    try:
        only = int(request.GET.get("file", 0))
    except ValueError:
        only = 0
    diff = read_diff(job.project.mirror.diff(start, head) if start and head else "", only)
    return _page(request, RunScreen(job.pk, "diff", commit=head), diff=diff, start=start, card=card)


def _page(request: SignedIn, screen: RunScreen, **more: object) -> HttpResponse:
    drawing = screen.draw(request.user)
    return render(request, f"runs/{screen.tab}.html", drawing.context | {"live": drawing.fragments} | more)
