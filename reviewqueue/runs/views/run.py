from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from briefs.library.deferrals import deferrals_of
from reviewqueue.listing import described, runs_numbered
from reviewqueue.runs.screen import RunScreen
from trident.accounts.models import User
from trident.accounts.views import SignedIn, page_of, telling_refusal
from trident.errors import Conflict, reason
from trident.jobs.actions import leave_message
from trident.pipeline.actions import revert_run
from trident.pipeline.delivery.fetching import checkout_command
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run
from trident.projects.lookup import project_for
from trident.projects.models import Role


def runs(request: SignedIn) -> HttpResponse:
    found, project = Run.objects.visible_to(request.user).order_by("-pk"), None
    if name := request.GET.get("project"):
        project = project_for(request.user, name)
        found = found.filter(project=project)
    page = page_of(request, found.values_list("pk", flat=True))  # Whole rows would all be read before they are sorted.
    page.object_list = described(runs_numbered(list(page.object_list)))
    return render(request, "runs/list.html", {"page": page, "project": project})


def run(request: SignedIn, pk: int, tab: str = "steps", attempt: int = 0) -> HttpResponse:
    return page(request, RunScreen(pk, tab, attempt))


def contract(request: SignedIn, pk: int, number: int = 0) -> HttpResponse:
    run = run_for(request.user, pk)
    version = get_object_or_404(run.contracts, number=number) if number else run.version
    versions = run.contracts.defer("body", "source").order_by("-number")
    context: dict[str, object] = {"version": version, "versions": versions}
    if version == run.version:  # A follow-up starts from the contract in force.
        [(_, deferrals)] = deferrals_of([run])
        context |= {"deferrals": deferrals, "may_write": run.project.permits(request.user, Role.AUTHOR)}
    return page(request, RunScreen(pk, "contract"), **context)


def try_it(request: SignedIn, pk: int) -> HttpResponse:
    return page(request, RunScreen(pk, "try"), command=checkout_command(request, run_for(request.user, pk)))


@require_POST
def control(request: SignedIn, pk: int, action: Callable[[User, Run], None], then: str = "run") -> HttpResponse:
    with telling_refusal(request):
        action(request.user, run_for(request.user, pk, Role.MAINTAINER))
    return redirect(then, pk)


@require_POST
def message(request: SignedIn, pk: int) -> HttpResponse:
    """Answers with the form: empty, or with the text that was refused."""
    run, text = run_for(request.user, pk, Role.MAINTAINER), request.POST.get("text", "")
    try:
        leave_message(request.user, run, text)
    except (Conflict, ValidationError) as error:
        return render(request, "runs/steer.html", {"run": run, "text": text, "problem": reason(error)}, status=422)
    return render(request, "runs/steer.html", {"run": run, "sent": True})


def revert(request: SignedIn, pk: int) -> HttpResponse:
    run = run_for(request.user, pk, Role.AUTHOR)
    if request.method != "POST":
        return render(request, "runs/revert.html", {"run": run}) if run.merge_commit else redirect("run", pk)
    with telling_refusal(request):
        return redirect("run", revert_run(request.user, run).pk)
    return redirect("run", pk)


def page(request: SignedIn, screen: RunScreen, **more: object) -> HttpResponse:
    drawing = screen.draw(request.user)
    return render(request, f"runs/{screen.tab}.html", drawing.context | {"live": drawing.fragments} | more)
