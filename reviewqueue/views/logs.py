from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from trident.accounts.views import SignedIn
from trident.jobs.models import Attempt
from trident.projects.models import Project


def log(request: SignedIn, pk: int) -> HttpResponse:
    """Of an attempt of any kind of job."""
    found = get_object_or_404(Attempt, pk=pk, job__project__in=Project.objects.visible_to(request.user))
    return HttpResponse(found.log, content_type="text/plain; charset=utf-8")
