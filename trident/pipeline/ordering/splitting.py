"""A contract that is too large becomes several. The run itself goes on as the last part, so whatever waits for it, such
as another run or an issue, waits for the whole."""

from typing import Any

from trident.agents.parts import Part, PlanOrSplit
from trident.agents.schemas import PlanResult
from trident.budgets.actions import shared_with
from trident.history.limits import reason_to_split
from trident.jobs.models import Decision
from trident.jobs.state import announce
from trident.pipeline.contract import Contract, Item
from trident.pipeline.models import Plan, Run
from trident.pipeline.moves import Result
from trident.pipeline.ordering.chains import rank
from trident.pipeline.table import Outcome, Step

# A part may be split again, and its parts may not.
MAX_DEPTH = 2


def may_split(run: Run) -> bool:
    return run.depth < MAX_DEPTH and not run.reverts_id


def why_too_large(run: Run) -> str:
    return reason_to_split(run.project, len(run.contract.fixes)) if may_split(run) else ""


def schema_for(run: Run) -> type[PlanResult]:
    return PlanOrSplit if may_split(run) else PlanResult


def rethink(run: Run, why: str) -> Result:
    """Back to the planner, for another approach or a split. A person decides on what comes of it."""
    return Result(Outcome.RETHOUGHT, fields={"setback": why})


def parts_of(plan: Plan) -> list[Part]:
    return [Part.model_validate(each) for each in plan.body.get("split", [])]


def contract_of(part: Part, whole: Contract) -> Contract:
    """What the whole put out of scope stays out of scope, whatever the planner wrote."""
    own = Contract.model_validate(part.model_dump() | {"background": whole.background})
    last = max((int(each.id[1:]) for each in own.out_of_scope), default=0)
    dropped = [each for each in whole.out_of_scope if each.text not in {kept.text for kept in own.out_of_scope}]
    restored = [Item(id=f"O{number}", text=each.text) for number, each in enumerate(dropped, last + 1)]
    return own.model_copy(update={"title": " ".join(own.title.split()), "out_of_scope": (*own.out_of_scope, *restored)})


def split(run: Run, plan: Plan) -> Result:
    """Once a person has approved. Each part is then planned, and passes every gate, as any run does."""
    last = contract_of(parts_of(plan)[-1], run.contract)
    fields = {"title": last.title, "depth": run.depth + 1, "setback": ""}
    if work := _work_to_hand_on(run):
        fields |= {"head": run.start, "conflicts": []}

    def divide() -> None:
        _start_parts(run, plan, work)
        _adopt(run, last, plan)

    return Result(Outcome.SPLIT, fields=fields, also=divide)


def _adopt(run: Run, contract: Contract, plan: Plan) -> None:
    version = run.next_version(contract, contract.as_text(), plan.attempt.name)
    version.save()
    version.attachments.set(plan.version.attachments.values_list("pk", flat=True))
    run.version = version
    run.save(update_fields=["version"])


def _work_to_hand_on(run: Run) -> dict[str, Any]:
    """What is built so far goes to the first part. It stays where it is once it is on the remote."""
    if run.head == run.start or run.pushed or run.has_unsaved_edits:
        return {}
    work = {name: getattr(run, name) for name in ("head", "start", "policy", "policy_body", "stands_on", "conflicts")}
    return work | {"branch": f"{run.branch}-part-{run.depth + 1}", "has_pushed_work": run.has_pushed_work}


def _start_parts(run: Run, plan: Plan, work: dict[str, Any]) -> None:
    inherited = {name: getattr(run, name) for name in ("project_id", "author_id", "outsider", "batch_id")}
    inherited |= {"kind": Run.RUN, "step": Step.PLAN, "depth": run.depth + 1, **shared_with(run)}
    before, started = list(run.after.all()), list[Run]()
    for part in parts_of(plan)[:-1]:
        contract = contract_of(part, run.contract)
        new = Run.objects.create(title=contract.title, **inherited, **({} if started else work))
        _adopt(new, contract, plan)
        new.after.add(*before, *(started[number - 1] for number in part.after))
        for said in run.decisions.filter(state=Decision.State.SETTLED).exclude(message=""):
            new.messages.create(text=said.message, written_by=said.decided_by)
        for message in run.messages.all():
            new.messages.create(text=message.text, written_by=message.written_by)
        announce(new.pk, "submitted")
        started.append(new)
    run.after.add(*started)
    if work:
        run.checkouts.update(job=None)
    rank(run.project_id)
