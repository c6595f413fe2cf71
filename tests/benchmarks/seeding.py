"""Rows for an instance that has been in use. They are written directly, since so many real runs would take hours."""

from datetime import timedelta
from itertools import count, cycle, islice

from django.db import connection
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from briefs.actions import create_brief, submit_text
from briefs.batches.actions import start_batch
from briefs.batches.entries import Entry
from briefs.block import contract_from
from briefs.models import Brief
from briefs.roadmaps.models import Milestone, Piece
from reviewqueue.notices import codes
from reviewqueue.runs.diff.comparison import Comparison
from reviewqueue.together.models import Comment
from tests.pages.records import ask, attempt, built, planned
from tests.support.instance import BRIEF
from trident.accounts.models import Token, User
from trident.audit.models import Entry as AuditEntry
from trident.history.models import Summary
from trident.jobs.models import Attempt, Checkout, Decision, Event, Job
from trident.pipeline.models import ContractVersion, Debt, Lesson, Run
from trident.projects.limits import Limits
from trident.projects.models import Agent, Member, Project, Role

# `attempts` are those of the one run whose pages are opened, and `files` those of its diff, with 50 lines each.
USUAL = {
    **{"projects": 5, "people": 20, "agents": 3, "runs": 500, "decisions": 20, "drafts": 100, "audit": 5000},
    **{"milestones": 4, "batch": 8, "attempts": 10, "comments": 10, "findings": 20, "files": 20},
}
ATTEMPTS, EVENTS = ("plan", "build", "check", "review"), 10
_numbers = count(1)


def brief(title=""):
    text = BRIEF.replace("OUT OF SCOPE: none", "OUT OF SCOPE: Old records.")
    return text.replace("Record the work", title or f"Make report {next(_numbers)} add up")


def add_runs(jobs, version=None):
    """Saves the jobs as runs, which `bulk_create` refuses to do for a model that inherits."""
    runs = [Run(job_ptr_id=job.pk, version=version) for job in Job.objects.bulk_create(jobs)]
    fields = Run._meta.local_concrete_fields
    size = min(connection.ops.bulk_batch_size(fields, runs), 1000)
    for first in range(0, len(runs), size):
        Run._base_manager._insert(runs[first : first + size], fields)
    return jobs


def add_contracts(jobs, text):
    body = contract_from(text).model_dump(mode="json")
    ContractVersion.objects.bulk_create(ContractVersion(run_id=job.pk, body=body, source=text) for job in jobs)
    with_none = Run.objects.filter(version=None)
    with_none.update(version=Subquery(ContractVersion.objects.filter(run=OuterRef("pk")).values("pk")[:1]))


def grow(world, size):
    """Adds so many of each thing to the world of tests/access/, and points the world at the newest batch and diff."""
    projects = _team(world, size)
    past = _history(world, projects, size["runs"])
    for project in islice(cycle(projects), size["decisions"]):
        planned(waiting_run(world, project))
    drafts = [Brief(project=each, title="A draft", text=brief()) for each in islice(cycle(projects), size["drafts"])]
    Brief.objects.bulk_create(drafts)
    AuditEntry.objects.bulk_create(
        AuditEntry(actor="maintainer", action="plan.approved", subject=job.title, project=job.project.name)
        for job in islice(cycle(past), size["audit"])
    )
    for job in past[: size["findings"]]:
        Debt.objects.create(project=world.project, text=f"{job.title} is slow.", runs=[job.pk])
        Lesson.objects.create(project=world.project, run_id=job.pk, key="a", kind="crash", text=job.title, by="argus")
    _roadmap(world, size["milestones"])
    entries = [Entry(brief()) for _ in range(size["batch"])]
    world.batch = start_batch(world.author, world.project, entries, title="", limits=Limits())
    for _ in range(size["attempts"]):
        attempt(world.run, log="$ pytest\n    19 passed\n" * 50, ended=timezone.now())
    said = {"job_id": world.run.pk, "author": world.viewer, "written_by": "viewer", "text": "Is this what we want?"}
    Comment.objects.bulk_create(Comment(**said) for _ in range(size["comments"]))
    _change(world, size["files"])
    world.code = codes.issue(world.outsider)


def waiting_run(world, project):
    run = submit_text(world.admin, world.project, brief())
    Job.objects.filter(pk=run.pk).update(project=project, step="plan_gate")
    Brief.objects.filter(run=run).update(project=project)
    return Run.objects.get(pk=run.pk)


def _team(world, size):
    """The maintainer is on every project, and each new person on five. New projects have no mirror."""
    names = (f"name-{number}" for number in _numbers)
    Project.objects.bulk_create(Project(name=name, source="", base="main") for name in islice(names, size["projects"]))
    people = User.objects.bulk_create(User(username=name) for name in islice(names, size["people"]))
    Agent.objects.bulk_create(
        Agent(name=name, kind="command", command=["true"]) for name in islice(names, size["agents"])
    )
    for person in people:
        Token.objects.issue(person, person)
    projects = list(Project.objects.all())
    seats = [(world.maintainer, each) for each in projects] + [(each, world.project) for each in people]
    members = (
        Member(user=person, project=project, role=Role.MAINTAINER)
        for person, project in [*seats, *zip(sorted(people * 4, key=str), cycle(projects))]
    )
    Member.objects.bulk_create(members, ignore_conflicts=True)
    return projects


def _history(world, projects, runs):
    """Merged over the last 100 days, half of them in the world's own project."""
    now, text, merged = timezone.now(), brief(), {"kind": Job.RUN, "state": Job.State.FINISHED, "step": "merged"}
    places = islice(cycle(each for other in projects for each in (world.project, other)), runs)
    jobs = add_runs(
        [
            Job(
                project=project,
                title=f"Make report {next(_numbers)} add up",
                changed=now - timedelta(100 * age / runs),
                **merged,
            )
            for age, project in enumerate(places)
        ]
    )
    add_contracts(jobs, text)
    Brief.objects.bulk_create(Brief(project=job.project, title=job.title, text=text, run_id=job.pk) for job in jobs)
    done = {"checkout": Checkout.objects.first(), "round": 1, "turn": 0, "state": "done", "agent_kind": "command"}
    Attempt.objects.bulk_create(
        Attempt(job=job, key=role, role=role, ticket=f"{job.pk}{role}", ended=job.changed, cost_usd=0.5, **done)
        for job in jobs
        for role in ATTEMPTS
    )
    moves = (Event(job=job, kind="moved", data={"to": "build"}, at=job.changed) for job in jobs for _ in range(EVENTS))
    Event.objects.bulk_create(moves)
    settled = {"kind": "plan", "subject": {}, "state": "settled", "action": "approve", "decided_by": "maintainer"}
    Decision.objects.bulk_create(Decision(project=job.project, job=job, decided=job.changed, **settled) for job in jobs)
    facts = {"rounds": 1, "first_round": True, "reverts": False, "fixes": 1, "proven": 1, "usd": 2, "unpriced": False}
    facts |= {"agent_seconds": 600, "waiting_seconds": 600, "turns": 20}
    Summary.objects.bulk_create(Summary(project=job.project, merged=job.changed, **facts) for job in jobs)
    return jobs


def _roadmap(world, milestones):
    first = world.roadmap.milestones.count() + 1
    for number in range(first, first + milestones):
        facts = {"title": f"Part {number}", "checks": [{"name": "a", "command": "true"}], "after": [number - 1]}
        milestone = Milestone.objects.create(roadmap=world.roadmap, number=number, **facts)
        for _ in range(3):
            Piece.objects.create(milestone=milestone, brief=create_brief(world.author, world.project, brief()))


def _change(world, files):
    run, source = world.built, "def share_{0}(payment):\n    return payment * {0}\n" * 25
    built(
        run,
        world.repo,
        {"spec.md": "# Fees\n\nA late invoice has a fee.\n"}
        | {f"area/module_{n}.py": source.format(n) for n in islice(_numbers, files)},
    )
    Project.objects.filter(pk=world.project.pk).update(tip=run.head)
    world.merge_card = ask(run, "merge", **run.binding, flags=[])
    world.diff = Comparison(run, run.start, run.head)
