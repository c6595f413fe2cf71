"""Routes for issues, and for the comments, labels and events that pull requests share with them."""

from collections import defaultdict

from tests.support.github.routing import Refusal, route
from tests.support.github.world import ROLES, next_id, now

ISSUE = "/repos/{owner}/{repo}/issues/{issue_number}"
COMMENT = "/repos/{owner}/{repo}/issues/comments/{comment_id}"
READ, WRITE = "issues:read|pull_requests:read", "issues:write|pull_requests:write"
MAX_BODY = 65_536


class Issues:
    """`repo.part(Issues)`. Comments and events are lists by number, and labels go by their name in lower case."""

    def __init__(self):
        self.comments, self.events, self.labels, self.deleted = defaultdict(list), defaultdict(list), {}, set()


def add_comment(repo, user, number, body):
    if len(body) > MAX_BODY:
        raise Refusal(422, "Validation Failed", [{"code": "unprocessable", "message": "Body is too long"}])
    item, comments = repo.item(number), repo.part(Issues).comments[number]
    comment = {"id": next_id(), "body": body, "user": user.json, **dict.fromkeys(["created_at", "updated_at"], now())}
    comments.append(comment | {"html_url": f"{item['html_url']}#issuecomment-{comment['id']}"})
    repo.touch(number, comments=len(comments))
    repo.emit("issue_comment", user, action="created", issue=item, comment=comments[-1])
    return comments[-1]


def add_label(repo, user, number, name):
    """With no check of the role, as an issue form does it. A label that the repository lacks is made."""
    label = repo.part(Issues).labels.setdefault(name.lower(), {"id": next_id(), "name": name, "color": "ededed"})
    if label not in (labels := repo.item(number)["labels"]):
        record(repo, user, number, "labeled", {"label": label}, labels=[*labels, label])


def record(repo, user, number, action, detail=None, **changes):
    """Changes the item, with the event and the webhook that go with that."""
    item = repo.touch(number, **changes)
    if action != "edited":
        event = {"id": next_id(), "event": action, "actor": user.json, "created_at": now()}
        repo.part(Issues).events[number].append(event | (detail or {}))
    kind = "pull_request" if "pull_request" in item else "issue"
    repo.emit(kind.replace("issue", "issues"), user, action=action, **{kind: item})


@route("POST", "/repos/{owner}/{repo}/issues", needs="issues:write")
def open_issue(call):
    if not str(call.body["title"]).strip():
        raise Refusal(422, "Validation Failed", [{"resource": "Issue", "field": "title", "code": "missing_field"}])
    item = call.repo.new_item(call.user, call.body["title"], call.body.get("body"))
    call.repo.emit("issues", call.user, action="opened", issue=item)
    for name in call.body.get("labels", []) if _is_at_least(call, "write") else []:
        add_label(call.repo, call.user, item["number"], name)
    return 201, _shown(call, item)


@route("GET", ISSUE, needs=READ)
def show(call):
    return _shown(call, _item(call))


@route("PATCH", ISSUE, needs=WRITE)
def edit(call):
    item, number = _item(call), call["issue_number"]
    _require_own_or_write(call, item)
    if text := {name: call.body[name] for name in ("title", "body") if name in call.body}:
        record(call.repo, call.user, number, "edited", **text)
    if (state := call.body.get("state", item["state"])) != item["state"]:
        record(call.repo, call.user, number, "closed" if state == "closed" else "reopened", state=state)
    return _shown(call, item)


@route("GET", f"{ISSUE}/comments", needs=READ)
def list_comments(call):
    return call.page(call.repo.part(Issues).comments[_item(call)["number"]])


@route("POST", f"{ISSUE}/comments", needs=WRITE)
def comment(call):
    return 201, add_comment(call.repo, call.user, _item(call)["number"], call.body["body"])


@route("PATCH", COMMENT, needs=WRITE)
def edit_comment(call):
    number, found = _comment(call)
    found.update(body=call.body["body"], updated_at=now())
    call.repo.emit("issue_comment", call.user, action="edited", issue=call.repo.touch(number), comment=found)
    return found


@route("DELETE", COMMENT, needs=WRITE)
def delete_comment(call):
    number, found = _comment(call)
    comments = call.repo.part(Issues).comments[number]
    comments.remove(found)
    item = call.repo.touch(number, comments=len(comments))
    call.repo.emit("issue_comment", call.user, action="deleted", issue=item, comment=found)
    return 204, None


@route("GET", f"{ISSUE}/events", needs=READ)
def list_events(call):
    return call.page(call.repo.part(Issues).events[_item(call)["number"]])


@route("POST", f"{ISSUE}/labels", needs=WRITE, role="triage")
def label(call):
    for name in call.body["labels"]:
        add_label(call.repo, call.user, _item(call)["number"], name)
    return _item(call)["labels"]


@route("DELETE", f"{ISSUE}/labels/{{name}}", needs=WRITE, role="triage")
def unlabel(call):
    item, found = _item(call), call.repo.part(Issues).labels.get(call["name"].lower())
    if found not in item["labels"]:
        raise Refusal(404, "Label does not exist")
    rest = [each for each in item["labels"] if each != found]
    record(call.repo, call.user, item["number"], "unlabeled", {"label": found}, labels=rest)
    return rest


@route("GET", "/repos/{owner}/{repo}/labels", needs=READ)
def list_labels(call):
    return call.page(call.repo.part(Issues).labels.values())


@route("POST", "/repos/{owner}/{repo}/labels", needs=WRITE, role="write")
def make_label(call):
    labels, name = call.repo.part(Issues).labels, call.body["name"]
    if name.lower() in labels or len(name) > 50:
        code = "already_exists" if name.lower() in labels else "invalid"
        raise Refusal(422, "Validation Failed", [{"resource": "Label", "field": "name", "code": code}])
    labels[name.lower()] = {"id": next_id(), **call.body}
    return 201, labels[name.lower()]


def _item(call):
    if call["issue_number"] in call.repo.part(Issues).deleted:
        raise Refusal(410, "This issue was deleted")
    return call.repo.item(call["issue_number"])


def _shown(call, item):
    return {"repository_url": f"{call.github.api_url}/repos/{call.repo.full_name}"} | item


def _comment(call):
    for number, comments in call.repo.part(Issues).comments.items():
        for found in comments:
            if found["id"] == call["comment_id"]:
                _require_own_or_write(call, found)
                return number, found
    raise Refusal(404, "Not Found")


def _is_at_least(call, role):
    return ROLES.index(call.credential.role_in(call.repo)) >= ROLES.index(role)


def _require_own_or_write(call, written):
    if written["user"]["id"] != call.user.id and not _is_at_least(call, "write"):
        raise Refusal(403, "Must have write access to the repository.")
