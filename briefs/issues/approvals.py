"""What people with write access say on an issue. From a maintainer's linked account, it settles the queue's card."""

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.issues.actions import request_triage
from briefs.issues.models import Issue, IssueIntake, PostedPlan
from briefs.issues.posting import is_intact, say
from trident.accounts.models import User
from trident.accounts.ways import person_on_github
from trident.errors import Conflict, reason
from trident.github.intake.actions import on_github
from trident.github.intake.labels import remove_label
from trident.github.intake.threads import Command, Thread, account_of, created, login_of
from trident.jobs.actions import decide
from trident.jobs.models import Action, Decision
from trident.projects.models import Role

EARLIER = "It was given before the newest plan was posted. Read that one, and then decide."


def hear_comments(issue: Issue, thread: Thread, intake: IssueIntake) -> None:
    """Each command counts once, in the order written. One from anyone else gets no reply, so it can stir up nothing."""
    for command in thread.commands(intake.since):
        if command.id in issue.heard:
            continue
        heard, counts = [*issue.heard, command.id], thread.may_write(command.login)
        try:
            with transaction.atomic():
                if counts:
                    _obey(issue, thread, command)
                issue.set(heard=heard)
        except (Conflict, ValidationError) as refusal:
            _refuse(issue, thread, f"comment-{command.id}", command.login, "comment", refusal)
            issue.set(heard=heard)
        issue.refresh_from_db()


def _obey(issue: Issue, thread: Thread, command: Command) -> None:
    if command.verb == "triage":
        request_triage(on_github(command.login), issue.repository, issue.number)
        return
    # “/trident approve once the tests are added” is not a yes.
    if command.verb != "revise" and (command.verb != "approve" or not (command.rest or "0").isdecimal()):
        raise ValidationError(
            "The commands are `/trident approve`, `/trident revise` with words, and `/trident triage`."
        )
    if command.is_edited:
        # GitHub names only its first author, and a moderator or an App can edit it too.
        raise Conflict("It has been edited. Write a new comment.")
    actor = _decider(issue, command.account)
    posted, decision = _on_offer(issue, thread)
    if command.id < (posted.comment or 0):
        raise Conflict(EARLIER)
    if command.verb == "revise":
        decide(actor, decision, Action.REQUEST_CHANGES, command.words)
    elif not command.rest and posted.ordinal > 1 and decision.job and decision.job.outsider:
        # A reply by email may be to an earlier plan, and the reporter can bring on a new one at any moment.
        raise Conflict(f"There has been more than one plan. To approve the newest, name it: number {posted.ordinal}.")
    elif command.rest in ("", str(posted.ordinal)):
        _approve(actor, posted, decision, command.below)
    else:
        raise Conflict(f"It names another plan. The newest is plan {posted.ordinal}.")


def hear_label(issue: Issue, thread: Thread, intake: IssueIntake) -> None:
    """Trident never applies this label, so under a personal token the owner's name on it means the owner."""
    name = intake.ready_label
    # Unless the names have been changed round since Trident applied it.
    event = None if name.casefold() == issue.label.casefold() else thread.labelling(name)
    if event is None:
        return
    key, login = f"label-{event['id']}", login_of(event, "actor")
    if key not in issue.heard:
        counts = thread.may_write(login)
        try:
            with transaction.atomic():
                if not counts:
                    raise Conflict("Only someone with write access can approve a plan.")
                actor = _decider(issue, account_of(event, "actor"))
                posted, decision = _on_offer(issue, thread)
                if event["id"] <= posted.last_event and (posted.at is None or created(event) <= posted.at):
                    raise Conflict(EARLIER)
                _approve(actor, posted, decision)
                issue.set(heard=[*issue.heard, key])
        except Conflict as refusal:
            _refuse(issue, thread, key, login, "label", refusal)
            issue.set(heard=[*issue.heard, key])
    remove_label(thread, name)


def _decider(issue: Issue, account: int | None) -> User:
    """The reply is public, so it does not say which of the two is lacking."""
    person = person_on_github(issue.repository.connection.web_url, account)
    if not (person and issue.repository.project.permits(person, Role.MAINTAINER)):
        raise Conflict("Only a maintainer in Trident decides, from a GitHub account that is linked in its Settings.")
    return person


def _on_offer(issue: Issue, thread: Thread) -> tuple[PostedPlan, Decision]:
    """The newest plan on the issue and its decision, if that comment still shows what would be built."""
    posted = issue.posted.exclude(comment=None).last()
    if posted is None or issue.run is None:
        raise Conflict("There is no plan to decide on yet.")
    if not issue.has_current_plan:
        raise Conflict(f"The issue has changed since plan {posted.ordinal}, so that plan is withdrawn.")
    if not is_intact(posted, thread):
        raise Conflict(f"The comment with plan {posted.ordinal} has been edited or deleted.")
    decision = issue.run.decisions.filter(kind=Decision.Kind.PLAN, subject__plan=posted.plan_id).last()
    assert decision is not None
    return posted, decision


def _approve(actor: User, posted: PostedPlan, decision: Decision, message: str = "") -> None:
    if not posted.whole:
        raise Conflict("A comment cannot show all of the plan, so it is approved in Trident's queue.")
    if decision.action != Action.APPROVE:
        decide(actor, decision, Action.APPROVE, message)


def _refuse(issue: Issue, thread: Thread, key: str, login: str, what: str, refusal: Exception) -> None:
    say(issue, thread, f"refused-{key}", "refused", login=login, what=what, reason=reason(refusal))
