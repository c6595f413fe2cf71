"""Routes for pull requests. A pull request's head is kept at refs/pull/N/head, as on GitHub."""

import subprocess
from dataclasses import dataclass, field
from typing import Any

from tests.support.github.checks import Ci
from tests.support.github.routing import Refusal, on_push, route
from tests.support.github.rules import Rules, unmet
from tests.support.repository import ENV

PULL = "/repos/{owner}/{repo}/pulls/{pull_number}"


class Pulls(dict):
    """By number."""


@dataclass
class Pull:
    repo: Any
    number: int
    branch: str
    base: str
    head: str
    # The login whose fork holds the branch.
    fork: str = ""
    draft: bool = False
    merge_commit: str | None = None
    merged_by: Any = None
    # For so many more reads, GitHub is still working out whether it can be merged.
    computing: int = 0
    reviews: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def item(self):
        return self.repo.item(self.number)

    @property
    def is_open(self):
        return self.item["state"] == "open"

    @property
    def merged_tree(self):
        """None if it conflicts."""
        command = ["git", "merge-tree", "--write-tree", f"refs/heads/{self.base}", self.head]
        merge = subprocess.run(command, cwd=self.repo.git.path, env=ENV, capture_output=True, text=True)
        return None if merge.returncode else merge.stdout.strip()

    @property
    def is_behind(self):
        return bool(self.repo.git.git("rev-list", "-1", f"{self.head}..refs/heads/{self.base}"))

    @property
    def json(self):
        source = self.repo.json
        if self.fork:
            source = source | {"id": 1, "full_name": f"{self.fork}/{self.repo.name}", "fork": True}
        shown = {name: value for name, value in self.item.items() if name not in ("pull_request", "comments")}
        return shown | {
            "draft": self.draft,
            "head": {"ref": self.branch, "sha": self.head, "repo": source},
            "base": {"ref": self.base, "sha": self.repo.heads().get(self.base, ""), "repo": self.repo.json},
            "merged_at": self.merge_commit and self.item["updated_at"],
            "merge_commit_sha": self.merge_commit,
        }

    @property
    def whole(self):
        state = "unknown" if self.computing or not self.is_open else self._mergeable_state()
        merging = {"mergeable": None if state == "unknown" else state != "dirty", "mergeable_state": state}
        merged = {"merged": bool(self.merge_commit), "merged_by": self.merged_by and self.merged_by.json}
        return self.json | merging | merged

    def changed(self, user, action, **changes):
        self.repo.touch(self.number, **changes)
        self.repo.emit("pull_request", user, action=action, number=self.number, pull_request=self.json)

    def move_to(self, commit):
        self.head = commit
        self.repo.git.git("update-ref", f"refs/pull/{self.number}/head", commit)

    def _mergeable_state(self):
        if not self.merged_tree:
            return "dirty"
        if self.repo.part(Rules).strict and self.is_behind:
            return "behind"
        if self.draft or unmet(self):
            return "draft" if self.draft else "blocked"
        return "clean" if self.repo.part(Ci).is_green(self.head) else "unstable"


def open_pull(repo, user, branch, base="main", title="A change", body=None, *, head=None, fork="", draft=False):
    """For one from a `fork`, `head` is a commit that is in the repository."""
    number = repo.new_item(user, title, body, pull=True)["number"]
    pull = repo.part(Pulls)[number] = Pull(repo, number, branch, base, "", fork, draft)
    pull.move_to(head or repo.heads()[branch])
    pull.changed(user, "opened")
    return pull


def pull_of(call):
    if call["pull_number"] not in call.repo.part(Pulls):
        raise Refusal(404, "Not Found")
    return call.repo.part(Pulls)[call["pull_number"]]


def invalid(message):
    return Refusal(422, "Validation Failed", [{"resource": "PullRequest", "code": "custom", "message": message}])


@route("POST", "/repos/{owner}/{repo}/pulls", needs="pull_requests:write")
def create(call):
    repo, body = call.repo, call.body
    branch, base, heads = body["head"].rpartition(":")[2], body["base"], repo.heads()
    if branch not in heads or base not in heads:
        raise Refusal(422, "Validation Failed", [{"resource": "PullRequest", "field": "head", "code": "invalid"}])
    if any(pull.is_open and (pull.branch, pull.base) == (branch, base) for pull in repo.part(Pulls).values()):
        raise invalid(f"A pull request already exists for {repo.owner.login}:{branch}.")
    if not repo.git.git("rev-list", "-1", f"{heads[base]}..{heads[branch]}"):
        raise invalid(f"No commits between {base} and {branch}")
    _check_lengths(body)
    draft = body.get("draft", False)
    return 201, open_pull(repo, call.user, branch, base, body["title"], body.get("body"), draft=draft).whole


@route("GET", "/repos/{owner}/{repo}/pulls", needs="pull_requests:read")
def list_pulls(call):
    state, head = call.query.get("state", "open"), call.query.get("head", "")
    pulls = [pull for pull in call.repo.part(Pulls).values() if state in ("all", pull.item["state"])]
    if ":" in head:  # Without its owner, the filter is ignored.
        pulls = [pull for pull in pulls if head == f"{pull.fork or call.repo.owner.login}:{pull.branch}"]
    return [pull.json for pull in call.page(reversed(pulls))]


@route("GET", PULL, needs="pull_requests:read")
def show(call):
    pull = pull_of(call)
    whole, pull.computing = pull.whole, max(pull.computing - 1, 0)
    return whole


@route("PATCH", PULL, needs="pull_requests:write", role="triage")
def edit(call):
    pull, body = pull_of(call), call.body
    _check_lengths(body)
    if words := {name: body[name] for name in ("title", "body") if name in body}:
        pull.changed(call.user, "edited", **words)
    if "base" in body:
        if not pull.is_open or body["base"] not in call.repo.heads():
            raise invalid("Cannot change the base branch of this pull request.")
        pull.base = body["base"]
        pull.changed(call.user, "edited")
    if body.get("state") == "closed" and pull.is_open:
        pull.changed(call.user, "closed", state="closed")
    elif body.get("state") == "open" and not pull.is_open:
        tip = pull.head if pull.fork else call.repo.heads().get(pull.branch)
        if pull.merge_commit or not tip or call.repo.git.git("rev-list", "-1", f"{tip}..{pull.head}"):
            raise invalid(f"state cannot be changed. The {pull.branch} branch was force-pushed or recreated.")
        pull.move_to(tip)
        pull.changed(call.user, "reopened", state="open")
    return pull.whole


@on_push
def follow_branch(repo, user, branch, before, after):
    for pull in repo.part(Pulls).values():
        if pull.is_open and not after and branch in (pull.base, "" if pull.fork else pull.branch):
            pull.changed(user, "closed", state="closed")
        elif pull.is_open and not pull.fork and pull.branch == branch:
            pull.move_to(after)
            pull.changed(user, "synchronize")


def _check_lengths(body):
    if len(body.get("body") or "") > 65_536 or len(body.get("title", "")) > 256:
        raise invalid("body is too long (maximum is 65536 characters)")
