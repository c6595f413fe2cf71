"""Starting and pausing milestones."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.batches.entries import Entry, require_valid
from briefs.roadmaps.document import USUAL_PATH, has_file, start_document
from briefs.roadmaps.milestones import described
from briefs.roadmaps.models import Milestone, MilestoneJob, Roadmap
from trident.accounts.models import User
from trident.audit.log import record
from trident.errors import Conflict, TooLarge
from trident.jobs.actions import resume, stop
from trident.jobs.models import Job
from trident.jobs.orders import digest
from trident.jobs.state import announce, wake
from trident.projects.models import Role


def seen_of(roadmap: Roadmap, milestones: Sequence[Milestone]) -> str:
    """Stands for all that starting approves."""
    return digest(roadmap.text, roadmap.house_rules, [each.fingerprint for each in milestones])


def start(actor: User, roadmap: Roadmap, seen: str, numbers: Collection[int] | None = None) -> None:
    """Approves the acceptance checks as they were shown, and lets each milestone begin when its turn comes."""
    roadmap.project.require(actor, Role.MAINTAINER)
    is_taken = has_file(roadmap.project, USUAL_PATH)
    with transaction.atomic():
        roadmap.refresh_from_db()
        milestones = roadmap.read_milestones()
        if seen != seen_of(roadmap, milestones):
            raise Conflict("The roadmap has changed since you read it. Read its briefs and checks, then start it.")
        if unknown := set(numbers or ()) - {each.number for each in milestones}:
            raise ValidationError(f"The roadmap has no milestone {min(unknown)}.")
        if not (chosen := [each for each in milestones if numbers is None or each.number in numbers]):
            raise ValidationError("There is no milestone to start.")
        if roadmap.house_rules and not roadmap.path:
            start_document(actor, roadmap, USUAL_PATH, is_taken=is_taken)
        for milestone in chosen:
            if not milestone.accepted:
                _start(actor, milestone)
        for waiting in MilestoneJob.objects.filter(milestone__roadmap=roadmap, state=Job.State.ACTIVE):
            wake(waiting.pk)


@transaction.atomic
def pause(actor: User, roadmap: Roadmap) -> None:
    """No milestone begins, is checked or is reworked until it is started again. Runs that have begun go on."""
    roadmap.project.require(actor, Role.MAINTAINER)
    for job in MilestoneJob.objects.filter(milestone__roadmap=roadmap, state=Job.State.ACTIVE):
        stop(actor, job)


def _start(actor: User, milestone: Milestone) -> None:
    roadmap = milestone.roadmap
    if milestone.job:
        if milestone.job.state == Job.State.STOPPED:
            resume(actor, milestone.job)
        return
    if milestone.drafts:
        try:
            require_valid([Entry(each.brief.text, each.brief) for each in milestone.drafts])
        except TooLarge as error:
            raise ValidationError(f"{milestone.name}: {error.message}") from None
    milestone.job = MilestoneJob.objects.create(
        project_id=roadmap.project_id,
        author_id=actor.pk,
        kind=MilestoneJob.KIND,
        step=MilestoneJob.Step.BUILD,
        title=f"{milestone.name}: {milestone.title}",
        budget_id=roadmap.budget_id,
        milestone=milestone,
        checks=milestone.checks,
        briefs=[each.brief_id for each in milestone.work],
        started_by=actor.username,
    )
    milestone.save(update_fields=["job"])
    record(actor, "milestone.started", described(milestone), roadmap.project, checks=milestone.checks)
    announce(milestone.job.pk, "submitted", actor=actor.username)
