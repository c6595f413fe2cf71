"""What the stand-in holds: people, Apps, tokens and repositories."""

import itertools
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from tests.support.github.routing import PUSH_LISTENERS, Refusal
from tests.support.repository import Repository

ROLES = ["none", "read", "triage", "write", "maintain", "admin"]
next_id = itertools.count(1000).__next__


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(eq=False)
class User:
    login: str
    type: str = "User"
    id: int = field(default_factory=next_id)

    @property
    def json(self):
        return {"login": self.login, "id": self.id, "type": self.type}


@dataclass(eq=False)
class App:
    slug: str
    owner: User
    bot: User
    pem: str
    permissions: dict
    events: list
    webhook_secret: str
    site: str
    id: int = field(default_factory=next_id)

    @property
    def json(self):
        shown = {name: getattr(self, name) for name in ("id", "slug", "permissions", "events")}
        return shown | {"name": self.slug, "html_url": f"{self.site}/github-apps/{self.slug}", "owner": self.owner.json}


@dataclass(eq=False)
class Installation:
    app: App
    repos: list
    permissions: dict
    id: int = field(default_factory=next_id)

    @property
    def json(self):
        return {"id": self.id, "app_id": self.app.id, "account": self.app.owner.json, "permissions": self.permissions}


@dataclass(eq=False)
class Credential:
    """A classic token has scopes. A fine-grained one, or an installation's, has permissions."""

    user: User
    permissions: dict | None = None
    scopes: str | None = None
    installation: Installation | None = None
    repository_ids: list | None = None
    expires: float = float("inf")

    @property
    def is_live(self):
        return time.time() < self.expires

    def role_in(self, repo):
        if self.repository_ids is not None and repo.id not in self.repository_ids:
            return "none"
        if self.installation:
            return "write" if repo in self.installation.repos else "none"
        return repo.role_of(self.user.login)

    def has(self, needed):
        """`needed` is like "contents:write"."""
        name, level = needed.split(":")
        if self.permissions is None:
            return ("workflow" if name == "workflows" else "repo") in self.scopes.split(", ")
        return name == "metadata" or self.permissions.get(name) in (level, "write")

    def require(self, repo, needs, role):
        if self.role_in(repo) == "none":
            raise Refusal(404, "Not Found")
        if needs and not any(map(self.has, needs.split("|"))):
            holder = "integration" if self.installation else "personal access token"
            accepted = {"X-Accepted-GitHub-Permissions": needs.replace(":", "=").replace("|", "; ")}
            raise Refusal(403, f"Resource not accessible by {holder}", headers=accepted)
        if ROLES.index(self.role_in(repo)) < ROLES.index(role):
            raise Refusal(403, f"Must have {role} access to the repository.")


@dataclass(eq=False)
class Repo:
    github: Any
    owner: User
    name: str
    git: Repository
    default_branch: str = "main"
    private: bool = True
    roles: dict = field(default_factory=dict)
    # Laid over the repository's JSON, such as {"allow_squash_merge": False}.
    settings: dict = field(default_factory=dict)
    # Branches that refuse a push.
    protected: set = field(default_factory=set)
    # Issues and pull requests by number, as the list of issues shows them.
    items: dict = field(default_factory=dict)
    former_names: list = field(default_factory=list)
    id: int = field(default_factory=next_id)
    _parts: dict = field(default_factory=dict)

    @property
    def full_name(self):
        return f"{self.owner.login}/{self.name}"

    @property
    def web_url(self):
        return f"{self.github.url}/{self.full_name}"

    @property
    def json(self):
        shown = {name: getattr(self, name) for name in ("id", "name", "full_name", "private", "default_branch")}
        allowed = dict.fromkeys(["allow_squash_merge", "allow_merge_commit", "allow_rebase_merge", "has_issues"], True)
        links = {"html_url": self.web_url, "clone_url": f"{self.web_url}.git"}
        return shown | allowed | links | {"owner": self.owner.json} | self.settings

    def part(self, kind):
        """A route module's own state: one `kind()` for each repository."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        return self._parts[kind]

    def role_of(self, login):
        return "admin" if login == self.owner.login else self.roles.get(login, "none" if self.private else "read")

    def rename(self, name):
        self.former_names.append(self.full_name)
        self.name = name

    def new_item(self, user, title, body, *, pull=False):
        number = len(self.items) + 1
        url = f"{self.web_url}/{'pull' if pull else 'issues'}/{number}"
        item = {"id": next_id(), "number": number, "title": title, "body": body, "user": user.json, "html_url": url}
        item |= {"state": "open", "labels": [], "comments": 0, "created_at": now(), "updated_at": now()}
        self.items[number] = item | ({"pull_request": {"html_url": url}} if pull else {})
        return self.items[number]

    def item(self, number):
        if number not in self.items:
            raise Refusal(404, "Not Found")
        return self.items[number]

    def touch(self, number, **changes):
        self.item(number).update(changes, updated_at=now())
        return self.items[number]

    def emit(self, event, sender, **payload):
        """Sends a webhook, such as emit("issues", user, action="opened", issue=item)."""
        self.github.webhooks.emit(self, event, payload | {"repository": self.json, "sender": sender.json})

    def heads(self):
        listed = self.git.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in listed.splitlines())

    def pushed(self, user, branch, before, after):
        """To be called by whatever moves a branch."""
        for listener in PUSH_LISTENERS:
            listener(self, user, branch, before, after)
        self.emit("push", user, ref=f"refs/heads/{branch}", before=before or "0" * 40, after=after or "0" * 40)
