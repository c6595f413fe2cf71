from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn
from trident.demo.actions import start_sample
from trident.jobs.models import Job


def start(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    return render(request, "queue/start.html")


@require_POST
def sample(request: SignedIn) -> HttpResponse:
    try:
        run = start_sample(request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("start")
    return redirect("queue") if run.state == Job.State.ACTIVE else redirect("run", run.pk)
