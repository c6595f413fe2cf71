"""Routes for repositories, their collaborators and hooks, and the list of issues that polling reads."""

import base64

from tests.support.github.routing import Refusal, route
from tests.support.github.webhooks import Hook
from tests.support.github.world import ROLES, next_id


class Hooks(dict):
    pass


@route("GET", "/repos/{owner}/{repo}")
def show(call):
    return _shown(call, call.repo)


@route("GET", "/user/repos")
def of_user(call):
    return call.page(_visible(call))


@route("GET", "/installation/repositories")
def of_installation(call):
    return {"total_count": len(_visible(call)), "repositories": call.page(_visible(call))}


@route("GET", "/repos/{owner}/{repo}/collaborators/{username}/permission")
def permission(call):
    if call["username"] not in call.github.users:
        raise Refusal(404, f"{call['username']} is not a user")
    role = call.repo.role_of(call["username"])
    return {"permission": {"maintain": "write", "triage": "read"}.get(role, role), "role_name": role}


@route("GET", "/repos/{owner}/{repo}/issues", needs="issues:read|pull_requests:read")
def list_issues(call):
    query = {"state": "open", "sort": "created", "direction": "desc", "labels": "", "since": ""} | call.query
    labels = set(filter(None, query["labels"].split(",")))
    found = [
        item
        for item in call.repo.items.values()
        if query["state"] in ("all", item["state"])
        and labels <= {label["name"] for label in item["labels"]}
        and item["updated_at"] >= query["since"]
    ]
    found.sort(key=lambda item: (item[f"{query['sort']}_at"], item["number"]), reverse=query["direction"] == "desc")
    return call.page(found)


@route("GET", "/repos/{owner}/{repo}/contents/{path}", needs="contents:read")
def contents(call):
    if call["path"] not in call.repo.git.files():
        raise Refusal(404, "Not Found")
    content = base64.b64encode(f"{call.repo.git.show(call['path'])}\n".encode()).decode()
    return {"type": "file", "path": call["path"], "encoding": "base64", "content": content}


@route("POST", "/repos/{owner}/{repo}/git/refs", needs="contents:write", role="write")
def add_ref(call):
    branch = call.body["ref"].removeprefix("refs/heads/")
    if branch in call.repo.heads():
        raise Refusal(422, "Reference already exists")
    call.repo.git.git("branch", branch, call.body["sha"])
    call.repo.pushed(call.user, branch, "", call.body["sha"])
    return 201, {"ref": call.body["ref"], "object": {"type": "commit", "sha": call.body["sha"]}}


@route("GET", "/repos/{owner}/{repo}/hooks", needs="repository_hooks:read", role="admin")
def list_hooks(call):
    return call.page(call.repo.part(Hooks).values())


@route("POST", "/repos/{owner}/{repo}/hooks", needs="repository_hooks:write", role="admin")
def add_hook(call):
    config, events, hooks = call.body["config"], call.body["events"], call.repo.part(Hooks)
    if config["url"] in hooks:
        raise Refusal(422, "Validation Failed", [{"code": "custom", "message": "Hook already exists"}])
    assert config["content_type"] == "json"
    call.github.webhooks.hooks.append(Hook(config["url"], config["secret"], events, lambda repo: repo is call.repo))
    hooks[config["url"]] = {"id": next_id(), "active": True, "events": events, "config": {"url": config["url"]}}
    return 201, hooks[config["url"]]


def _visible(call):
    return [_shown(call, repo) for repo in call.github.repos if call.credential.role_in(repo) != "none"]


def _shown(call, repo):
    rank = ROLES.index(repo.role_of(call.user.login))
    least = {"pull": "read", "push": "write", "admin": "admin"}
    return repo.json | {"permissions": {name: rank >= ROLES.index(role) for name, role in least.items()}}
