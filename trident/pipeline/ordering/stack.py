"""Keeping a dependent run on its predecessors' reviewed work, and on the target branch once they have landed."""

from typing import Any

from trident.jobs.models import Action, Decision
from trident.jobs.state import change
from trident.pipeline.delivery.branches import Footing, catch_up, look, restack
from trident.pipeline.models import Run
from trident.pipeline.moves import Result
from trident.pipeline.ordering.dependencies import REVIEWED, Predecessors, await_predecessors
from trident.pipeline.table import Outcome, Step
from trident.vcs.mirror import Mirror


def take_footing(run: Run, *, is_fresh: bool) -> None:
    """Before Forge starts: wait for the predecessors' reviewed work, and stand on it. `is_fresh` is having no work."""
    predecessors = Predecessors.of(run)
    if not predecessors.runs:
        if is_fresh:
            catch_up(run)
        return
    if run.has_unsaved_edits or run.attempts.filter(turn=run.turn).exists():
        return
    footing = _footing(run, await_predecessors(run, to_land=False))
    if footing.start == run.start and footing.stands_on == run.stands_on:
        return
    fields = {"head": footing.start, **footing.fields(run)} if run.head == run.start else _restack(run, footing).fields
    with change(run, "based", {"commit": footing.start}, **fields):
        pass


def is_out_of_date(run: Run, predecessors: Predecessors) -> bool:
    """While one of them is being reworked, the run stays on the work that was reviewed last."""
    return run.stands_on != predecessors.heads() and not predecessors.unready


def refreshed(run: Run, predecessors: Predecessors | None = None) -> Result | None:
    """The move that restacks a reviewed run, if a predecessor has changed or landed."""
    predecessors = predecessors or Predecessors.of(run)
    if not is_out_of_date(run, predecessors):
        return None
    footing, mirror = _footing(run, predecessors), run.project.mirror
    result = _restack(run, footing)
    head = result.fields["head"]
    if result.outcome != Outcome.MOVED or _edits(mirror, run.start, run.head) != _edits(mirror, footing.start, head):
        return result
    if run.step not in REVIEWED and not run.restacked:
        return result
    earlier = [[each["start"], each["head"]] for each in run.bindings]
    card = standing_card(run)
    kept: dict[str, Any] = {"head": head, "earlier": earlier, "card": card and card.pk}
    return Result(Outcome.RESTACKED, fields={**result.fields, "restacked": kept})


def once_landed(run: Run) -> Result | Predecessors:
    """The move that restacks the run, whenever there is one. Otherwise its predecessors, once all have landed."""
    if run.stands_on and (restacked := refreshed(run)):
        return restacked
    predecessors = await_predecessors(run, to_land=True)
    if restacked := refreshed(run, predecessors):
        return restacked
    return predecessors


def standing_card(run: Run) -> Decision | None:
    """The merge decision on the run's present diff, open or settled, which a clean restack keeps."""
    card = run.decisions.filter(kind=Decision.Kind.MERGE).last()
    if not card or card.state == Decision.State.WITHDRAWN or not run.is_shown_in(card.subject):
        return None
    return card if run.step == Step.LAND or card.turn == run.turn or card.pk == run.restacked.get("card") else None


def unheard_request(run: Run) -> Decision | None:
    """A request for changes that was made during a restack. It holds whatever has become of the diff since."""
    card = run.decisions.filter(kind=Decision.Kind.MERGE).last()
    if not card or card.action != Action.REQUEST_CHANGES:
        return None
    return None if run.attempts.filter(role__in=[Step.BUILD, Step.FIX], created__gt=card.decided).exists() else card


def _footing(run: Run, predecessors: Predecessors) -> Footing:
    mirror, unmerged, heads = run.project.mirror, predecessors.unmerged, predecessors.heads()
    if unmerged and _holds_the_rest(mirror, last := unmerged[-1], predecessors):
        return Footing(last.head, last.policy, heads)
    start = target = look(run)[0]
    for each in unmerged:
        merge = mirror.replay(each.start, each.head, start)
        if merge.conflicts:  # That is settled when they land, and is not for this run's Forge to guess at.
            return _footing(run, await_predecessors(run, to_land=True))
        start = mirror.commit(merge.tree, [start, each.head], f"Merge the work of run {each.pk}\n")
        mirror.keep(f"refs/merges/{start}", start)
    return Footing(start, target, heads)


def _holds_the_rest(mirror: Mirror, run: Run, predecessors: Predecessors) -> bool:
    if predecessors.heads().keys() - {str(run.pk)} != run.stands_on.keys():
        return False
    return all(mirror.contains(run.policy, each.merge_commit) for each in predecessors.runs if each.merge_commit)


def _restack(run: Run, footing: Footing) -> Result:
    return restack(run, footing, run.project.mirror.replay(run.start, run.head, footing.start))


def _edits(mirror: Mirror, start: str, head: str) -> list[bytes]:
    """What a diff adds and removes in which files, whatever is around it and at whichever line."""
    patch = mirror.run("diff-tree", "-r", "--patch", "--binary", "--unified=0", start, head).stdout
    return [b"@@" if line.startswith(b"@@") else line for line in patch.split(b"\n") if not line.startswith(b"index ")]
