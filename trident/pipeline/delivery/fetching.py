"""Fetching a run's work from Trident with plain git, whether or not it has been pushed."""

import shlex
import time
import zlib

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from trident.accounts.models import User
from trident.pipeline.lookup import run_for
from trident.pipeline.models import Run

HOUR = 3600
MAX_REQUEST = 10 * 2**20
SIGNER = signing.Signer(salt="trident.fetching", sep=".")


def checkout_command(request: HttpRequest, run: Run, user: User | None = None) -> str:
    """Its address is good for this person and this run, for one to two hours. Run again, it brings the branch up to
    date, and it never overwrites a local commit."""
    if run.head == run.start:
        return ""
    person = user or request.user
    assert isinstance(person, User)
    expires = int(time.time() // HOUR) + 2
    key = SIGNER.sign(f"{run.pk}-{person.pk}-{expires}-{_credentials_of(person)}-{person.token_id or 0}")
    url = request.build_absolute_uri(reverse("fetch", args=[key, "info/refs"])).removesuffix("/info/refs")
    branch = shlex.quote(run.branch)
    switch = f"(git switch {branch} 2>/dev/null || git switch -c {branch} FETCH_HEAD)"
    return f"git fetch {shlex.quote(url)} {branch} && {switch} && git merge --ff-only FETCH_HEAD"


@login_not_required
@csrf_exempt
def fetch(request: HttpRequest, key: str, service: str) -> HttpResponse:
    """git's smart HTTP protocol, read-only, and showing only the run's branch."""
    try:
        run_id, user_id, expires, credentials, token_id = map(int, SIGNER.unsign(key).split("-"))
        person = User.objects.get(pk=user_id, is_active=True)
        run = run_for(person, run_id)
    except (signing.BadSignature, ValueError, User.DoesNotExist, Http404):
        return _refusal("This address is not valid.")
    has_lost_its_token = token_id and not person.tokens.valid().filter(pk=token_id).exists()
    if time.time() > expires * HOUR or credentials != _credentials_of(person) or has_lost_its_token:
        return _refusal("This address has expired. Copy the command from Trident again.")

    mirror, namespace = run.project.mirror, f"run-{run.pk}"
    upload = ("upload-pack", "--stateless-rpc", mirror.path)
    env = {"GIT_NAMESPACE": namespace, "GIT_PROTOCOL": ""}
    if service == "info/refs" and request.GET.get("service") == "git-upload-pack":
        mirror.keep(f"refs/namespaces/{namespace}/refs/heads/{run.branch}", run.head)
        refs = mirror.run(*upload, "--advertise-refs", env=env).stdout
        return _answer("advertisement", b"001e# service=git-upload-pack\n0000" + refs)
    if service == "git-upload-pack" and request.method == "POST":
        try:
            zipped = request.headers.get("Content-Encoding") == "gzip"
            wants = zlib.decompressobj(31).decompress(request.body, MAX_REQUEST) if zipped else request.body
        except zlib.error:
            return _refusal("The request is not valid gzip.")
        return _answer("result", mirror.run(*upload, env=env, stdin=wants, allow=(0, 128)).stdout)
    return _refusal(f"This address is for fetching only. Push {run.branch} to the project's own remote.")


def _credentials_of(person: User) -> int:
    """It changes whenever the person's sessions are ended, by a new password or by their removal."""
    return int(person.get_session_auth_hash()[:8], 16)


def _answer(kind: str, content: bytes) -> HttpResponse:
    headers = {"Cache-Control": "no-store"}
    return HttpResponse(content, content_type=f"application/x-git-upload-pack-{kind}", headers=headers)


def _refusal(text: str) -> HttpResponse:
    """git shows a plain-text body to the person."""
    return HttpResponse(f"{text}\n", content_type="text/plain; charset=utf-8", status=403)
