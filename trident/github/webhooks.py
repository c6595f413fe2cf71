"""GitHub's deliveries. Nothing in one is believed except which item it is about."""

import hmac
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from trident.github.client import Client
from trident.github.errors import Rejected
from trident.github.models import Connection, Reread
from trident.github.needs import EVENTS
from trident.github.polling import kind_of
from trident.github.posts import MARK
from trident.github.pulls.ci import CONTEXT
from trident.github.sync import reread
from trident.projects.keys import unseal
from trident.web import limits

Kind = Reread.Kind
# An item's key is stored, and becomes part of a request's path.
COMMIT = re.compile("[0-9a-f]{1,64}")
BRANCH = re.compile("[^\x00\ud800-\udfff]{1,600}")


def hook_url(key: UUID) -> str:
    """Only a path, while Trident has no public address."""
    public = settings.TRIDENT_PUBLIC_URL
    return (public.origin if public else "") + reverse("github_webhook", args=[key])


def offer_hook(client: Client) -> None:
    """An App has one webhook of its own. A token needs one for each repository, and may not be allowed to add it."""
    connection = client.repository.connection
    if settings.TRIDENT_PUBLIC_URL and not connection.is_app:
        secret = unseal(connection.sealed_webhook_secret)
        config = {"url": hook_url(connection.key), "content_type": "json", "secret": secret}
        with suppress(Rejected):  # Also the answer when the hook is already there.
            client.write("POST", "hooks", {"events": EVENTS, "config": config})


@login_not_required
@csrf_exempt
@require_POST
def receive(request: HttpRequest, key: UUID) -> HttpResponse:
    # Not request.body, whose limit is below the size of a large push's delivery. Polling makes up for
    # one that is larger than any request may be.
    connection, body = Connection.objects.filter(key=key).first(), request.read()
    if connection is None or not is_signed(body, request.headers.get("X-Hub-Signature-256", ""), connection):
        return JsonResponse({"detail": "The signature does not match."}, status=403)
    try:
        limits.DELIVERY.count_known(request, connection.pk)
    except limits.TooOften as error:
        return JsonResponse({"detail": str(error)}, status=429, headers=error.headers)
    event = request.headers.get("X-GitHub-Event", "")
    try:
        is_form = request.content_type == "application/x-www-form-urlencoded"
        payload = json.loads(str(QueryDict(body)["payload"]) if is_form else body)
        items, repositories = list(_items(event, payload)), connection.repositories.all()
        if items and not event.startswith("installation"):
            repositories = repositories.filter(github_id=_number(payload["repository"]["id"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return JsonResponse({"detail": "This is not one of GitHub's events."}, status=400)
    with transaction.atomic():
        Connection.objects.filter(pk=connection.pk).update(last_delivery=timezone.now())
        for repository in repositories:
            for kind, item in items:
                reread(repository, kind, item)
    return HttpResponse(status=202)


def is_signed(body: bytes, signature: str, connection: Connection) -> bool:
    digest = hmac.new(unseal(connection.sealed_webhook_secret).encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(f"sha256={digest}".encode(), signature.encode())


def _is_an_echo(payload: Any) -> bool:
    """Of Trident's own post or verdict. Whoever copies the mark only makes their own words wait for the next poll."""
    post = payload.get("comment") or payload.get("review") or payload.get("pull_request") or {}
    is_new = payload.get("action") in ("created", "submitted", "opened")
    return bool(is_new and MARK.match(post.get("body") or "")) or payload.get("context") == CONTEXT


def _items(event: str, payload: Any) -> Iterator[tuple[str, object]]:
    if _is_an_echo(payload):
        return
    match event:
        case "issues" | "issue_comment":
            yield kind_of(payload["issue"]), _number(payload["issue"]["number"])
        case "pull_request" | "pull_request_review" | "pull_request_review_comment":
            yield Kind.PULL, _number(payload["pull_request"]["number"])
        case "check_run" | "check_suite" | "workflow_run":
            yield Kind.COMMIT, _named(COMMIT, payload[event]["head_sha"])
        case "status":
            yield Kind.COMMIT, _named(COMMIT, payload["sha"])
        case "push" if payload["ref"].startswith("refs/heads/"):
            yield Kind.BRANCH, _named(BRANCH, payload["ref"].removeprefix("refs/heads/"))
        case "repository":
            yield Kind.REPOSITORY, ""
        case "installation" | "installation_repositories":
            yield Kind.ACCESS, ""


def _number(value: object) -> int:
    if type(value) is not int or not 0 < value < 2**63:
        raise ValueError("This is no item's number.")
    return value


def _named(form: re.Pattern[str], name: str) -> str:
    if not form.fullmatch(name):
        raise ValueError("This is no item's name.")
    return name
