"""Fetching and authorising in one step. What an actor may not see does not exist for them."""

from django.db.models import F, Prefetch, QuerySet
from django.http import Http404

from briefs.routines.models import Proposal, ProposalQuerySet, Routine, RoutineJob
from trident.accounts.models import User
from trident.jobs.models import Attempt
from trident.projects.lookup import row_for
from trident.projects.models import Project, Role

BUILT_IN = [kind for kind in Routine.Kind if kind != Routine.Kind.OWN]


def routines_of(project: Project) -> list[Routine]:
    """The built-in ones, saved or not, and then the project's own."""
    stored = {each.name: each for each in project.routines.order_by("name")}
    # Two open briefs for the changelog would change the same lines.
    caps = {Routine.Kind.CHANGELOG: {"max_open": 1}}
    unsaved = {
        kind.value: Routine(project=project, name=kind.value, kind=kind.value, **caps.get(kind, {}))
        for kind in BUILT_IN
    }
    return list((unsaved | stored).values())


def routine_of(project: Project, name: str) -> Routine:
    if routine := next((each for each in routines_of(project) if each.name == name), None):
        return routine
    raise Http404(f"{project.name} has no routine “{name}”.")


def history_of(routine: Routine) -> QuerySet[RoutineJob]:
    """Newest first."""
    jobs = RoutineJob.objects.filter(routine=routine) if routine.pk else RoutineJob.objects.none()
    attempts = Prefetch("attempts", Attempt.objects.defer("input", "log", "result"))
    proposals = Prefetch("proposals", Proposal.objects.order_by("pk"))
    return jobs.prefetch_related("holds", attempts, proposals).order_by("-pk")


def proposals_seen_by(actor: User) -> ProposalQuerySet:
    """Newest first. A brief that was moved belongs to its new project, and is left out."""
    proposals = Proposal.objects.visible_to(actor).filter(brief__project=F("project"))
    return proposals.with_state().select_related("project", "brief", "job__routine").order_by("-pk")


def proposal_for(actor: User, pk: int, role: Role = Role.VIEWER) -> Proposal:
    return row_for(actor, proposals_seen_by(actor), pk, role)
