"""A run's processes, and the evidence that they leave."""

from datetime import datetime
from typing import Any, Literal

from django.http import Http404, HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import Field

from reviewqueue.api.evidence import Receipt
from reviewqueue.api.runs import RUN
from trident.accounts.models import User
from trident.api.paging import Page, Paging
from trident.api.route import Answer, Bearer, as_page, gives, granted
from trident.jobs.models import Attempt, Job
from trident.pipeline.checking.artifacts import artifact, artifacts_of
from trident.pipeline.receipts.receipt import receipt_of

router = Router(tags=["Runs"])
TEXTS = ("input", "log", "result")


class AttemptFilters(Paging):
    texts: bool = Field(True, description="Whether to give each one's input, log and result.")


class PromptPart(Answer):
    name: str
    priority: int | None
    fate: str = Field(description="whole, cut or left_out.")
    tokens: int
    uncut_tokens: int


class AttemptFacts(Answer):
    id: int
    role: str
    name: str
    round: int
    commit: str
    state: Literal["running", "done", "broken", "stopped"]
    exit_code: int | None
    fault: str
    detail: str
    started: datetime | None
    ended: datetime | None
    snapshot: str
    refused_hosts: list[str]
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    prompt_parts: list[PromptPart]
    input: str | None = Field(None, description="The prompt, or the command.")
    log: str | None = None
    result: Any = None


class ArtifactFacts(Answer):
    id: int
    name: str
    size: int


def _attempt_for(actor: User, pk: int) -> Attempt:
    if found := Attempt.objects.filter(pk=pk, job__in=Job.objects.visible_to(actor)).first():
        return found
    raise Http404(f"There is no attempt {pk}.")


@router.get("/runs/{int:pk}/receipt", auth=RUN, response=Receipt)
def show_receipt(request: HttpRequest, pk: int) -> dict[str, Any]:
    """What was asked, what was shown, what it cost and who decided. Before the merge, the evidence so far."""
    return receipt_of(granted(request)[1])


@router.get("/runs/{int:pk}/attempts", auth=RUN, response=Page[AttemptFacts])
def list_attempts(request: HttpRequest, pk: int, filters: Query[AttemptFilters]) -> Page[AttemptFacts]:
    """Each agent call, set-up and check, the oldest first."""
    fields = [name for name in AttemptFacts.model_fields if filters.texts or name not in TEXTS]
    return filters.of(granted(request)[1].attempts.values(*fields), AttemptFacts.model_validate)


@router.get("/attempts/{int:pk}", auth=Bearer(_attempt_for), response=AttemptFacts)
def show_attempt(request: HttpRequest, pk: int) -> AttemptFacts:
    """An attempt of any kind of job."""
    return AttemptFacts.model_validate(granted(request)[1])


@router.get("/attempts/{int:pk}/log", auth=Bearer(_attempt_for), openapi_extra=gives("text/plain"))
def show_log(request: HttpRequest, pk: int) -> HttpResponse:
    """Its log so far. A long one keeps its two ends."""
    return HttpResponse(granted(request)[1].log, content_type="text/plain; charset=utf-8")


@router.get("/runs/{int:pk}/artifacts", auth=RUN, response=Page[ArtifactFacts])
def list_artifacts(request: HttpRequest, pk: int, paging: Query[Paging]) -> Page[ArtifactFacts]:
    """The files that its latest checks left to look at."""
    return paging.of(artifacts_of(granted(request)[1]), ArtifactFacts.model_validate)


@router.get("/artifacts/{int:pk}", openapi_extra=gives("*/*"))
def show_artifact(request: HttpRequest, pk: int) -> HttpResponse:
    """The file itself."""
    return artifact(as_page(request), pk)
