"""A pull request's present state."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from trident.github.client import Client
from trident.github.posts import key_of
from trident.github.pulls.ci import ci_of
from trident.github.pulls.evidence import key_prefix
from trident.github.pulls.rules import rules_of
from trident.jobs.orders import digest
from trident.remotes.pulls import Offer, Pull, State

ADDED, REMOVED = "added_to_merge_queue", "removed_from_merge_queue"


def find(client: Client, offer: Offer) -> Any:
    """GitHub's account of the offer's pull request, or None."""
    number = offer.pull.number if offer.pull else 0
    if not number or (offer.pull and offer.pull.state == State.OPENING):
        # It may have been opened just before a crash. A closed one with this branch's name may be of other work.
        listed = client.pages("pulls", head=f"{client.repository.owner}:{offer.branch}", state="all")
        mine = [each for each in listed if each["state"] == "open" or _is_of(client, each, offer)]
        number = max(((each["state"] == "open", each["number"]) for each in mine), default=(False, number))[1]
    return client.get(f"pulls/{number}") if number else None


def read(client: Client, offer: Offer) -> Pull | None:
    before = offer.pull or Pull(state=State.OPENING)
    # First, because the queue also lets go of what it has merged.
    before = _in_queue(client, before) if before.queued else before
    if not (found := find(client, offer)):
        return offer.pull
    pull = pull_from(client, found, before)
    return _with_ci(client, pull, found) if pull.state == State.OPEN else pull


def pull_from(client: Client, found: Any, before: Pull) -> Pull:
    """What GitHub's account tells with no further request. Only `read` brings CI up to date."""
    pull = before.at(found["head"]["sha"]).but(number=found["number"], url=found["html_url"])
    pull = pull.but(target=found["base"]["ref"])
    if found["merged"]:
        merger = found["merged_by"] or {}
        # Whatever Trident had asked for, a person got there first.
        if merger.get("type") == "User" and merger["id"] not in client.repository.author_ids:
            pull = pull.but(asked="")
        facts = {"merge_commit": found["merge_commit_sha"], "merged_by": merger.get("login", "")}
        return pull.but(state=State.MERGED, dropped=False, **facts)
    if found["state"] != "open":
        return pull.but(state=State.CLOSED, queued=False, dropped=False, asked="")
    return pull.but(state=State.OPEN, since=pull.since if pull.since and pull.state == State.OPEN else timezone.now())


def _with_ci(client: Client, pull: Pull, found: Any) -> Pull:
    assert pull.since is not None
    waited = (timezone.now() - pull.since).total_seconds()
    # Rules seldom change, and the merge reads them afresh.
    rules = rules_of(Client(client.repository, trust_seconds=settings.TRIDENT_GITHUB_POLL_SECONDS), pull.target)
    ci, merging = ci_of(client, pull.head), found["mergeable_state"]
    pull = pull.but(checks=ci.checks(pull, rules.checks, merging), unseen=ci.unseen)
    pull = pull.but(ci=ci.verdict(pull, rules.checks, waited, client.repository.project.settings.ci_grace))
    # GitHub works this out anew whenever the target moves. Meanwhile, the last answer stands.
    if merging == "unknown":
        return pull
    return pull.but(behind=merging == "behind", conditions=digest(merging, found.get("draft"), repr(rules)))


def _in_queue(client: Client, pull: Pull) -> Pull:
    moves = [
        each["event"] for each in client.pages(f"issues/{pull.number}/events") if each["event"] in (ADDED, REMOVED)
    ]
    if moves.count(REMOVED) > pull.drops and moves[-1] == REMOVED:
        return pull.but(queued=False, dropped=True, drops=moves.count(REMOVED))
    return pull


def _is_of(client: Client, found: Any, offer: Offer) -> bool:
    return (key_of(client.repository, found) or "").startswith(key_prefix(offer.run))
