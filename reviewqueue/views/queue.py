from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewqueue.cards import facts_of
from reviewqueue.forms import DecisionForm
from reviewqueue.listing import Queue, runs_seen_by
from reviewqueue.live.screens import QueueScreen
from trident.accounts.models import User
from trident.accounts.views import SignedIn, posted, status_of
from trident.errors import Conflict
from trident.jobs.actions import decide
from trident.jobs.models import Decision
from trident.pipeline.lookup import decision_for
from trident.projects.models import Role


def queue(request: SignedIn) -> HttpResponse:
    """On a wide screen, the first card stands beside the list."""
    first = Queue(request.user).first()
    return _page(request, first, DecisionForm(None, first) if first else None, focused=False)


def card(request: SignedIn, pk: int) -> HttpResponse:
    data = posted(request)
    decision = decision_for(request.user, pk, Role.VIEWER if data is None else Role.MAINTAINER)
    form = DecisionForm(data, decision)
    if form.is_valid():
        with form.showing_refusal():
            if _settle(request.user, decision, form.action, form.cleaned_data["message"]):
                assert decision.job is not None
                messages.success(request, decision.job.title, f"{decision.kind} {form.action}")
                following = Queue(request.user).after(decision)
                return redirect("card", following.pk) if following else redirect("queue")
    return _page(request, decision, form, focused=True)


def _settle(actor: User, decision: Decision, action: str, message: str) -> bool:
    """Whether it now stands as this person asked. The second request of a double tap finds that it does."""
    try:
        decide(actor, decision, action, message)
    except Conflict:
        decision.refresh_from_db()
        same = (decision.decided_by, decision.action, decision.message) == (actor.username, action, message)
        return same and decision.state != Decision.State.WITHDRAWN
    return True


def _page(request: SignedIn, decision: Decision | None, form: DecisionForm | None, *, focused: bool) -> HttpResponse:
    screen = QueueScreen(decision.pk if decision else 0)
    drawing = screen.draw(request.user)
    context = drawing.context | {"screen": screen, "live": drawing.fragments, "form": form, "focused": focused}
    if decision:
        run = runs_seen_by(request.user).select_related("version").get(pk=decision.job_id or 0)
        context |= {"run": run, **facts_of(decision, run)}
    too_late = request.method == "POST" and "closed" in context
    return render(
        request, "queue/page.html", context | {"too_late": too_late}, status=409 if too_late else status_of(request)
    )
