"""A project's rules on whose approval counts. A project that has none costs no query."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.utils.module_loading import import_string

from trident.accounts.models import User
from trident.errors import Conflict
from trident.jobs.auditing import record_decision
from trident.jobs.models import Decision, Job
from trident.jobs.state import announce
from trident.projects.settings import Approvers

GATES = (Decision.Kind.PLAN, Decision.Kind.MERGE)


class NotTheApprover(PermissionDenied, Conflict):
    """Also a conflict, so that a batch or a comment on GitHub is told why and the rest goes on."""


class Needs(NamedTuple):
    """What one approval needs."""

    # They cannot give it.
    authors: Sequence[str] = ()
    # Each needs one of its people.
    rules: Sequence[Approvers] = ()
    # Those who have approved so far.
    given: Sequence[str] = ()
    # Someone pushed commits. git cannot prove who, but of two people one is not them. An author may be the second.
    two_people: bool = False

    @property
    def unmet(self) -> list[Approvers]:
        return [rule for rule in self.rules if not set(rule.people) & (set(self.given) - set(self.authors))]

    @property
    def lacks_a_second(self) -> bool:
        return self.two_people and len(set(self.given)) < 2

    @property
    def wanted(self) -> list[str]:
        """Whose approval is still lacking, in words."""
        others = [f"someone other than {' and '.join(self.authors)}"] if self.authors else []
        others += ["two people, since someone pushed to this run"] * self.lacks_a_second
        return others + [f"{' or '.join(rule.people)}, for {', '.join(rule.paths)}" for rule in self.unmet]

    def are_met_by(self, names: Collection[str]) -> bool:
        then = self._replace(given=list(names))
        return bool(set(names) - set(self.authors)) and not (then.unmet or then.lacks_a_second)

    def let_pass(self, policy_of: str) -> bool:
        """An automatic gate approves in its admin's name, but never stands in for a person whom a rule names."""
        return not (self.rules or self.two_people) and policy_of not in self.authors

    def objection_to(self, name: str) -> str:
        if name in self.authors and not self.two_people:
            return f"{name} wrote this brief, so someone else must approve it."
        if self.unmet and not any(name in rule.people for rule in self.unmet):
            return f"This needs the approval of {'; and '.join(self.wanted)}."
        return ""


def needs_of(job: Job, kind: str, paths: Collection[str] | None = ()) -> Needs:
    """By the project's present rules. `paths` are those that a merge changes; if None, they could be any."""
    chosen, authors = job.project.settings, set[str]()
    if chosen.independent_approval:
        authors = {name for source in settings.TRIDENT_AUTHORS for name in import_string(source)(job)}
    rules = [rule for rule in chosen.approvers if paths is None or rule.covers(paths)]
    two_people = chosen.independent_approval and kind == Decision.Kind.MERGE and job.has_pushed_work
    return Needs(sorted(authors), rules, two_people=two_people)


def paths_in(kind: str, subject: Mapping[str, Any]) -> Collection[str] | None:
    return subject.get("paths") if kind == Decision.Kind.MERGE else ()


def still_needed(decision: Decision) -> Needs:
    """An earlier approval lapses with its giver's role."""
    if decision.kind not in GATES or decision.job is None:
        return Needs()
    needs = needs_of(decision.job, decision.kind, paths_in(decision.kind, decision.subject))
    if not decision.approved_by:
        return needs
    deciders = decision.job.project.deciders()
    return needs._replace(given=[name for name in decision.approved_by if name in deciders])


def objection(person: User, decision: Decision) -> str:
    """Why the rules keep this person from approving, or empty. Their role is another matter."""
    return still_needed(decision).objection_to(person.username)


def is_enough(decision: Decision, job: Job, paths: Collection[str] | None) -> bool:
    """Whether an approval that was given meets the rules, and its givers' roles, as they are now."""
    needs = needs_of(job, decision.kind, paths)
    if decision.automatic:
        return needs.let_pass(decision.decided_by)
    return needs.are_met_by({*decision.approved_by, decision.decided_by} & job.project.deciders())


def count_approval(actor: User, job: Job, decision: Decision, message: str) -> bool:
    """Inside the transaction that decides. Returns whether this is the last approval needed; if not, it is kept."""
    decision.job = job
    needs, name = still_needed(decision), actor.username
    if name in needs.given and (needs.unmet or needs.lacks_a_second):
        return False
    if why := needs.objection_to(name):
        raise NotTheApprover(why)
    decision.approved_by = [each for each in needs.given if each != name]
    if needs.are_met_by([*needs.given, name]):
        return True
    decision.approved_by.append(name)
    decision.save(update_fields=["approved_by"])
    if message:
        job.messages.create(text=message, written_by=name)
    announce(job.pk, "approved_in_part", {"kind": decision.kind, "message": message}, name)
    record_decision(actor, job, decision, "approved_in_part")
    return False
