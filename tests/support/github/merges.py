"""Routes for merging. A test plays the merge queue with `run_queue` and `drop_from_queue`."""

import re
import uuid

from tests.support.github.issues import Issues
from tests.support.github.pulls import PULL, pull_of
from tests.support.github.routing import Refusal, route
from tests.support.github.rules import Rules, unmet
from tests.support.github.world import now

ALLOWED_BY = {"squash": "allow_squash_merge", "merge": "allow_merge_commit", "rebase": "allow_rebase_merge"}
CLOSING = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)", re.I)


class Requests(dict):
    """The pull request of each request to merge later."""


@route("PUT", f"{PULL}/merge", needs="contents:write", role="write")
def merge(call):
    pull, body, rules = pull_of(call), call.body or {}, call.repo.part(Rules)
    method = body.get("merge_method", "merge")
    if body.get("sha", pull.head) != pull.head:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    if not pull.is_open or pull.computing or not pull.merged_tree:
        raise Refusal(405, "Pull Request is not mergeable")
    if pull.draft:
        raise Refusal(405, "Pull Request is still a draft")
    if not call.repo.json[ALLOWED_BY[method]] or method not in rules.methods:
        raise Refusal(405, f"{method.title()} merges are not allowed on this repository.")
    if pull.base == call.repo.default_branch and not (rules.admins_bypass and call.user is call.repo.owner):
        if rules.queue:
            raise Refusal(405, "Repository rule violations found\n\nChanges must be made through the merge queue\n\n")
        if reason := unmet(pull) or (rules.strict and pull.is_behind and "The branch is not up to date."):
            raise Refusal(405, reason)
    message = f"{body.get('commit_title', pull.item['title'])}\n\n{body.get('commit_message', '')}"
    _finish(pull, call.user, _commit(pull, method, message))
    return {"sha": pull.merge_commit, "merged": True, "message": "Pull Request successfully merged"}


@route("PUT", f"{PULL}/merge-async", needs="contents:write", role="write")
def merge_later(call):
    pull = pull_of(call)
    assert call.repo.part(Rules).queue
    assert not call.body.get("bypass_rules")
    if pull.merge_commit or _is_queued(pull):
        return _result(pull)
    if not pull.is_open or pull.draft or call.body["sha"] != pull.head:
        return 400, {"status": "failed", "details": {"message": "Pull request cannot be merged."}}
    if not unmet(pull):
        _queue_event(pull, call.user, "added_to_merge_queue")
        _move(pull.repo, call.user, queue_branch(pull), _commit(pull, "squash", pull.item["title"]))
    call.repo.part(Requests)[name := str(uuid.uuid4())] = pull
    return 202, {"status": "pending", "details": {"message": "Accepted.", "uuid": name, "expected_head_sha": pull.head}}


@route("GET", PULL + "/merge-async/{uuid}", needs="contents:write")
def show_request(call):
    return _result(call.repo.part(Requests)[call["uuid"]])


def queue_branch(pull):
    return f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{pull.head}"


def run_queue(pull):
    with pull.repo.github.lock:
        commit = _commit(pull, "squash", pull.item["title"])
        drop_from_queue(pull)
        _finish(pull, _queue_bot(pull), commit)


def drop_from_queue(pull):
    with pull.repo.github.lock:
        assert _is_queued(pull)
        _move(pull.repo, _queue_bot(pull), queue_branch(pull), "")
        _queue_event(pull, _queue_bot(pull), "removed_from_merge_queue")


def _queue_bot(pull):
    return pull.repo.github.user("github-merge-queue[bot]", "Bot")


def _is_queued(pull):
    return pull.is_open and queue_branch(pull) in pull.repo.heads()


def _queue_event(pull, user, event):
    pull.repo.part(Issues).events[pull.number].append({"event": event, "actor": user.json, "created_at": now()})
    pull.changed(user, "enqueued" if event == "added_to_merge_queue" else "dequeued")


def _result(pull):
    if pull.merge_commit:
        return {"status": "merged", "details": {"message": "Merged.", "sha": pull.merge_commit}}
    return {"status": "enqueued" if _is_queued(pull) else "failed", "details": {"message": unmet(pull) or "Queued."}}


def _commit(pull, method, message):
    git, tip = pull.repo.git.git, pull.repo.heads()[pull.base]
    if method != "rebase":
        parents = ["-p", tip, *(["-p", pull.head] if method == "merge" else [])]
        return git("commit-tree", pull.merged_tree, *parents, "-m", message)
    copy = pull.repo.git.clone(pull.repo.git.path.with_suffix(f".{uuid.uuid4().hex}"), "--mirror")
    copy.git("worktree", "add", "--detach", "work", pull.head)
    copy.git("-C", "work", "rebase", "--force-rebase", tip)
    copy.git("-C", "work", "branch", "rebased")
    git("fetch", copy.path, "rebased")
    return copy.tip("rebased")


def _finish(pull, user, commit):
    repo = pull.repo
    messages = repo.git.git("log", "--format=%B", f"refs/heads/{pull.base}..{commit}")
    pull.merge_commit, pull.merged_by = commit, user
    pull.changed(user, "closed", state="closed")
    _move(repo, user, pull.base, commit)
    if pull.base == repo.default_branch:
        for number in {*map(int, CLOSING.findall(f"{pull.item['body']}\n{messages}"))} & repo.items.keys():
            issue = repo.touch(number, state="closed", state_reason="completed")
            repo.emit("issues", user, action="closed", issue=issue)


def _move(repo, user, branch, commit):
    before = repo.heads().get(branch, "")
    repo.git.git("update-ref", *([f"refs/heads/{branch}", commit] if commit else ["-d", f"refs/heads/{branch}"]))
    repo.pushed(user, branch, before, commit)
