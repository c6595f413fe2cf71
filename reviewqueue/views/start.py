from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from trident.accounts.actions import require_admin
from trident.accounts.views import SignedIn, telling_refusal
from trident.demo.actions import start_sample
from trident.jobs.models import Job


def start(request: SignedIn) -> HttpResponse:
    require_admin(request.user)
    return render(request, "queue/start.html")


@require_POST
def sample(request: SignedIn) -> HttpResponse:
    with telling_refusal(request):
        run = start_sample(request.user)
        return redirect("queue") if run.state == Job.State.ACTIVE else redirect("run", run.pk)
    return redirect("start")
