"""Routes for a pull request's reviews, and their comments at lines."""

import re

from tests.support.github.pulls import PULL, pull_of
from tests.support.github.routing import Refusal, route
from tests.support.github.world import next_id

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", None: "PENDING"}


@route("GET", f"{PULL}/reviews", needs="pull_requests:read")
def list_reviews(call):
    return call.page(each for each in pull_of(call).reviews if _may_see(call, each))


@route("POST", f"{PULL}/reviews", needs="pull_requests:write")
def add_review(call):
    pull, event, comments = pull_of(call), call.body.get("event"), call.body.get("comments", [])
    commit = call.body.get("commit_id", pull.head)
    if event in ("APPROVE", "REQUEST_CHANGES") and pull.item["user"]["id"] == call.user.id:
        raise _unprocessable(f"Can not {event.lower().replace('_', ' ')} your own pull request")
    if event in ("COMMENT", "REQUEST_CHANGES") and not (call.body.get("body") or comments):
        raise _unprocessable("A review needs a body")
    if not all(_is_in_a_hunk(pull, commit, comment) for comment in comments):
        raise _unprocessable("Line could not be resolved")
    review = _review(call, pull, STATES[event], call.body.get("body", ""), commit)
    for comment in comments:
        _comment(call, pull, review, comment)
    call.repo.emit("pull_request_review", call.user, action="submitted", review=review, pull_request=pull.json)
    return review


@route("GET", f"{PULL}/comments", needs="pull_requests:read")
def list_comments(call):
    pull = pull_of(call)
    seen = {review["id"] for review in pull.reviews if _may_see(call, review)}
    return call.page(each for each in pull.comments if each["pull_request_review_id"] in seen)


@route("POST", PULL + "/comments/{comment_id}/replies", needs="pull_requests:write")
def reply(call):
    pull = pull_of(call)
    first = next((each for each in pull.comments if each["id"] == call["comment_id"]), None)
    if not first:
        raise Refusal(404, "Parent comment not found")
    if "in_reply_to_id" in first:
        raise _unprocessable("Replies to replies are not supported")
    said = {name: first[name] for name in ("path", "line", "side")} | call.body | {"in_reply_to_id": first["id"]}
    return 201, _comment(call, pull, _review(call, pull, "COMMENTED", "", pull.head), said)


def _review(call, pull, state, body, commit):
    number = next_id()
    review = {"id": number, "user": call.user.json, "state": state, "body": body, "commit_id": commit}
    pull.reviews.append(review | {"html_url": f"{pull.item['html_url']}#pullrequestreview-{number}"})
    return pull.reviews[-1]


def _comment(call, pull, review, said):
    number, commit = next_id(), review["commit_id"]
    comment = {"id": number, "user": call.user.json, "pull_request_review_id": review["id"], "side": "RIGHT"} | said
    comment |= {"commit_id": commit, "original_commit_id": commit, "original_line": said["line"]}
    pull.comments.append(comment | {"html_url": f"{pull.item['html_url']}#discussion_r{number}"})
    event = {"action": "created", "comment": pull.comments[-1], "pull_request": pull.json}
    call.repo.emit("pull_request_review_comment", call.user, **event)
    return pull.comments[-1]


def _may_see(call, review):
    return review["state"] != "PENDING" or review["user"]["id"] == call.user.id


def _is_in_a_hunk(pull, commit, comment):
    patch = pull.repo.git.git("diff", f"refs/heads/{pull.base}...{commit}", "--", comment["path"])
    sign = "-" if comment.get("side") == "LEFT" else r"\+"
    hunks = re.findall(rf"^@@ [^@]*?{sign}(\d+)(?:,(\d+))? ", patch, re.M)
    return any(0 <= comment["line"] - int(first) < int(count or 1) for first, count in hunks)


def _unprocessable(reason):
    return Refusal(422, "Unprocessable Entity", [reason])
