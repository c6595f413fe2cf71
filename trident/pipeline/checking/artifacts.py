"""Showing what a run's checks left to look at."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from trident.accounts.models import User
from trident.database.statements import prepared
from trident.jobs.models import Artifact, Job
from trident.pipeline.models import CheckResult, Run

# A report may style itself, but it has no script, no origin and no network.
POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
TEXT_TYPES = {"html": "text/html", "htm": "text/html", "svg": "image/svg+xml"}


@prepared
def artifacts_of(run: Run) -> QuerySet[Artifact]:
    checks = CheckResult.objects.filter(run=run.pk, commit__in=[run.head, run.candidate]).values("attempt")
    return Artifact.objects.filter(attempt__in=checks).defer("content")


def artifact(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    found = Artifact.objects.filter(pk=pk, attempt__job__in=Job.objects.visible_to(request.user)).first()
    if found is None:
        raise Http404("This file has been replaced by a later check's, or never existed.")
    content, name = bytes(found.content), found.name.rpartition("/")[2]
    text_type = TEXT_TYPES.get(name.rpartition(".")[2].lower(), "text/plain")
    download = not found.image_type and b"\0" in content
    response = HttpResponse(content, content_type=found.image_type or f"{text_type}; charset=utf-8")
    response["Content-Security-Policy"] = POLICY
    response["Content-Disposition"] = content_disposition_header(download, name) or "inline"
    response["Cache-Control"] = "private, max-age=3600"
    return response
