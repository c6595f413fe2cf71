"""Finding out what Trident is allowed to do in a repository."""

from typing import Any

from django.db import transaction

from trident.github.client import Client
from trident.github.errors import Missing, Rejected
from trident.github.needs import APP_PERMISSIONS, PERMISSIONS
from trident.github.refusals import try_again
from trident.github.tokens import own_token


def check_access(client: Client, _: str = "") -> None:
    """Brings the repository's `lacking` up to date, and its installation, which is new if the App was reinstalled."""
    repository = client.repository
    lacked, installed = repository.lacking, repository.installation_id
    granted = _of_app(client) if repository.connection.is_app else _of_token(client)
    repository.lacking = [each.name for each in PERMISSIONS if each.name not in granted]
    if not repository.pk:
        return
    with transaction.atomic():
        repository.replies.filter(etag="").delete()
        if (repository.lacking, repository.installation_id) != (lacked, installed):
            repository.token_expires = None  # A token keeps the permissions that it was made with.
            repository.save(update_fields=["lacking", "installation_id", "token_expires"])
        if granted & set(lacked) or repository.installation_id != installed:
            try_again([repository.project_id])


def _of_app(client: Client) -> set[str]:
    repository = client.repository
    url = f"/repos/{repository.full_name}/installation"
    try:
        installation = client.transport.send("GET", url, own_token(repository.connection)).data
    except Missing:
        return set()
    repository.installation_id = installation["id"]
    levels = {} if installation.get("suspended_at") else installation["permissions"]
    return {each.name for each in PERMISSIONS if levels.get(each.name) in (each.level, "write")}


def _of_token(client: Client) -> set[str]:
    try:
        response = client.send("GET", "")
    except Missing:
        return set()
    found = response.data
    if header := response.headers.get("x-oauth-scopes"):
        scopes = set(header.replace(",", " ").split())
        enough = {"repo"} if found["private"] else {"repo", "public_repo"}
        granted = set(APP_PERMISSIONS) if scopes & enough else set()
        granted |= {"workflows"} if "workflow" in scopes else set()
    else:
        granted = {name for name, probe in _probes(found["default_branch"]).items() if _gets_through(client, *probe)}
    return granted if found["permissions"]["push"] else granted & {"actions", "checks"}


def _probes(branch: str) -> dict[str, tuple[str, str, Any]]:
    """A fine-grained token cannot be asked what it may do. GitHub checks permission before content, so each of these
    writes tells, and none can succeed. Such a token never has Checks."""
    no_commit = "0" * 40
    return {
        "contents": ("POST", "git/refs", {"ref": f"refs/heads/{branch}", "sha": no_commit}),
        "pull_requests": ("POST", "pulls", {"title": "", "head": branch, "base": branch}),
        "issues": ("POST", "issues", {"title": ""}),
        "statuses": ("POST", f"statuses/{no_commit}", {"state": "pending"}),
        "actions": ("GET", "actions/runs?per_page=1", None),
    }


def _gets_through(client: Client, verb: str, path: str, body: Any) -> bool:
    try:
        client.send(verb, path, body)
    except Rejected as error:
        return error.status not in (401, 403, 404)
    return True
