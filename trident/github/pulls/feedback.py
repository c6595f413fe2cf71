"""What Forge is to hear from a pull request, and its answers."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from trident.agents.text import shorten
from trident.github.client import Client
from trident.github.errors import Missing
from trident.github.intake.threads import COMMAND
from trident.github.posts import MARK, find_post, is_ours, post_once
from trident.github.pulls.ci import ci_of
from trident.github.pulls.logs import why_it_failed
from trident.github.pulls.wording import published
from trident.jobs.orders import digest
from trident.pipeline.models import Remark
from trident.remotes.pulls import Feedback, Offer, Pull, Verdict

MAX_TEXT = 20_000
MAX_LOGS = 5


def feedback_on(client: Client, offer: Offer, pull: Pull, known: Collection[str]) -> list[Feedback]:
    found = list(_comments(client, pull.number, known))
    if pull.ci == Verdict.FAILED and pull.head == offer.head:
        found += _failures(client, pull, known)
    return found


def post_answer(client: Client, offer: Offer, pull: Pull, feedback: Feedback, text: str) -> None:
    key, comments = f"run-{offer.run}-answer-{feedback.key}", f"issues/{pull.number}/comments"
    said = f"Forge, at {offer.head}:\n\n{published(client, text)}"
    if feedback.thread and not find_post(client.repository, key, client.pages(comments)):
        threads = f"pulls/{pull.number}/comments"
        with suppress(Missing):  # The thread has been deleted.
            post_once(client, f"{threads}/{feedback.thread}/replies", key, said, listed_at=threads)
            return
    about = "the failing CI" if feedback.source == Remark.CI else f"what `{feedback.author}` wrote"
    post_once(client, comments, key, f"In answer to [{about}]({feedback.url}). {said}")


def _comments(client: Client, number: int, known: Collection[str]) -> Iterator[Feedback]:
    repository = client.repository
    bots = {name.lower().removesuffix("[bot]") for name in repository.project.settings.review_bots}
    may_write = cache(client.may_write)

    def source_of(post: Any) -> str:
        """Empty for a post that Forge must not hear. A person who has a named bot's name is not that bot."""
        user = post.get("user") or {}
        if user.get("type") == "Bot":
            return Remark.BOT if user["login"].lower().removesuffix("[bot]") in bots else ""
        return Remark.PERSON if may_write(user.get("login")) else ""

    def new(kind: str, post: Any, place: str = "", thread: str = "", before: str = "") -> Iterator[Feedback]:
        key, text = f"{kind}-{post['id']}", (post.get("body") or "").strip()
        # Any Trident's mark counts, or two of them with personal tokens would answer each other.
        if key in known or not text or COMMAND.match(text) or MARK.match(text):
            return
        if source := source_of(post):
            author, said = post["user"]["login"], before + shorten(text, MAX_TEXT)
            yield Feedback(key, author, source, said, post["html_url"], place, thread)

    for post in client.pages(f"issues/{number}/comments"):
        yield from new("comment", post)
    reviews = list(client.pages(f"pulls/{number}/reviews"))
    for review in reviews:
        # The words of an approval ask for nothing. Its comments at lines may.
        if review["state"] in ("COMMENTED", "CHANGES_REQUESTED"):
            yield from new("review", review)
    # The comments of a review that arrives between these two requests wait for the next reading, which has it whole.
    submitted = {None, *(review["id"] for review in reviews if review["state"] not in ("PENDING", "DISMISSED"))}
    # Copilot has one login on its reviews and another on their comments.
    writers = {review["id"]: {"user": review["user"]} for review in reviews}
    listed = client.pages(f"pulls/{number}/comments")
    posts = {post["id"]: post | writers.get(post["pull_request_review_id"], {}) for post in listed}
    for post in posts.values():
        if post["pull_request_review_id"] in submitted and f"line-{post['id']}" not in known:
            first = posts.get(post.get("in_reply_to_id"))
            quoted = first and not is_ours(repository, post) and (is_ours(repository, first) or source_of(first))
            before = f"(The thread began: {shorten(first['body'], 2000)})\n\n" if first and quoted else ""
            yield from new("line", post, _place(post), str(post.get("in_reply_to_id") or post["id"]), before)


def _place(post: Any) -> str:
    if line := post.get("line"):
        return f"{post['path']}:{line}" + (", a removed line" if post.get("side") == "LEFT" else "")
    line = post.get("original_line")
    return f"{post['path']}:{line} as of {post['original_commit_id'][:12]}" if line else str(post["path"])


def _failures(client: Client, pull: Pull, known: Collection[str]) -> list[Feedback]:
    failed = [report for report in ci_of(client, pull.head).reports if report.check.verdict == Verdict.FAILED]
    key = f"ci-{digest(pull.head, [report.found['id'] for report in failed])}"
    if not failed or key in known:
        return []
    parts = [f"“{report.check.name}” failed:\n{why_it_failed(client, report)}" for report in failed[:MAX_LOGS]]
    parts += [f"“{report.check.name}” failed too." for report in failed[MAX_LOGS:]]
    return [Feedback(key, "CI", Remark.CI, "\n\n".join(parts), f"{pull.url}/checks?sha={pull.head}")]
