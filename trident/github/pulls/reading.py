"""A pull request's present state."""

from typing import Any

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
    found = find(client, offer)
    if not found:
        return offer.pull and offer.pull.but(conditions=digest(client.repository.lacking))
    return pull_from(client, found, before)


def pull_from(client: Client, found: Any, before: Pull) -> Pull:
    head, target = found["head"]["sha"], found["base"]["ref"]
    pull = before.but(number=found["number"], url=found["html_url"], head=head, target=target)
    if head != before.head:
        pull = pull.but(checks=(), ci=Pull.model_fields["ci"].default, queued=False, dropped=False)
    if found["merged"]:
        merger = (found["merged_by"] or {}).get("login", "")
        return pull.but(state=State.MERGED, merge_commit=found["merge_commit_sha"], merged_by=merger, dropped=False)
    if found["state"] != "open":
        return pull.but(state=State.CLOSED, queued=False, dropped=False, asked="")

    now = timezone.now()
    since = before.since if before.since and (head, State.OPEN) == (before.head, before.state) else now
    rules, ci = rules_of(client, target), ci_of(client, head)
    verdict = ci.verdict(rules.checks, (now - since).total_seconds(), client.repository.project.settings.ci_grace)
    pull = pull.but(state=State.OPEN, since=since, ci=verdict, checks=ci.checks(rules.checks), unseen=ci.unseen)
    # GitHub works this out anew whenever the target moves. Meanwhile, the last answer stands.
    if (merging := found["mergeable_state"]) == "unknown":
        return pull
    conditions = digest(merging, found.get("draft"), repr(rules), client.repository.lacking)
    return pull.but(behind=merging == "behind", conditions=conditions)


def _in_queue(client: Client, pull: Pull) -> Pull:
    moves = [
        each["event"] for each in client.pages(f"issues/{pull.number}/events") if each["event"] in (ADDED, REMOVED)
    ]
    if moves.count(REMOVED) > pull.drops and moves[-1] == REMOVED:
        return pull.but(queued=False, dropped=True, drops=moves.count(REMOVED))
    return pull


def _is_of(client: Client, found: Any, offer: Offer) -> bool:
    return (key_of(client.repository, found) or "").startswith(key_prefix(offer.run))
