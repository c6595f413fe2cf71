"""Trident's comments on an issue. Their words are in templates/issues/posts/."""

import re

from django.template.loader import render_to_string

from briefs.issues.models import Issue, IssueIntake, PostedPlan
from trident.github.defusing import BREAK
from trident.github.intake.threads import Thread, body_of, created, is_edited
from trident.github.posts import MAX_LENGTH, Post, find_post
from trident.github.pulls.wording import published
from trident.jobs.orders import digest
from trident.pipeline.models import Plan

# What a comment's mark, byline and instructions need.
FRAME = 1000
# Links, footnotes and mathematics can each hold words that the page does not show.
HIDING = re.compile(r"\](?=[(:\[])|\\(?=[a-zA-Z])|^(?=[`~]{3})")


def say(issue: Issue, thread: Thread, key: str, template: str, **facts: object) -> None:
    """Once. A comment that someone deletes is not put back."""
    if key not in issue.said:
        thread.say(key, _render(thread, template, facts))
        issue.set(said=[*issue.said, key])


def show_plan(issue: Issue, thread: Thread, intake: IssueIntake, plan: Plan, *, undecided: bool) -> None:
    """While it is undecided, a plan whose comment was tampered with is posted afresh, under the next number."""
    facts: dict[str, object] = {
        "plan": plan.content.model_dump(),
        "contract": plan.planned_version.content.model_dump(),
    }
    posted = issue.posted.last()
    if not posted or posted.plan_id != plan.pk or (undecided and posted.comment and not is_intact(posted, thread)):
        fits = len(_render(thread, "plan", facts | {"whole": True})) < MAX_LENGTH - FRAME
        # An amendment can also change the repository's documents, and a split has contracts: only a card shows these.
        whole = fits and not (plan.body.get("amendment") or plan.body.get("split"))
        posted = issue.posted.create(ordinal=posted.ordinal + 1 if posted else 1, plan=plan, whole=whole)
    if posted.comment:
        return
    frame = {"ordinal": posted.ordinal, "whole": posted.whole, "undecided": undecided, "label": intake.ready_label}
    comment = thread.say(f"plan-{posted.ordinal}", _render(thread, "plan", facts | frame))
    _record(posted, thread, comment)
    thread.comments.append(comment)


def recover_plan(issue: Issue, thread: Thread) -> None:
    """People can answer a plan whose posting was cut short before it was recorded."""
    posted = issue.posted.last()
    if posted and not posted.comment:
        comment = find_post(issue.repository, f"plan-{posted.ordinal}", thread.comments)
        if comment:
            _record(posted, thread, comment)


def _record(posted: PostedPlan, thread: Thread, comment: Post) -> None:
    posted.comment, posted.at = comment["id"], created(comment)
    # A comment that was found again after a crash may have been edited since.
    posted.comment_digest = "" if is_edited(comment) else digest(body_of(comment))
    posted.last_event = max((each["id"] for each in thread.client.pages(f"{thread.path}/events")), default=0)
    posted.save()


def is_intact(posted: PostedPlan, thread: Thread) -> bool:
    return any(
        each["id"] == posted.comment and digest(body_of(each)) == posted.comment_digest for each in thread.comments
    )


def _render(thread: Thread, template: str, facts: dict[str, object]) -> str:
    return render_to_string(
        f"issues/posts/{template}.md", {name: _inert(thread, value) for name, value in facts.items()}
    )


def _inert(thread: Thread, value: object) -> object:
    """Every text becomes one line that shows all its words, and that mentions, links and commands nothing."""
    match value:
        case str():
            return HIDING.sub(rf"\g<0>{BREAK}", published(thread.client, " ".join(value.split())))
        case list() | tuple():
            return [_inert(thread, each) for each in value]
        case dict():
            return {name: _inert(thread, each) for name, each in value.items()}
    return value
