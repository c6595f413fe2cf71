"""From the editor to a run."""

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.actions import mark_submitted, submit_brief
from briefs.block import contract_from
from briefs.editor.review import review
from briefs.editor.saving import require_open, restore
from briefs.models import Brief
from trident.accounts.models import User
from trident.errors import Conflict
from trident.pipeline.contract import Contract
from trident.pipeline.models import Run


def submit(actor: User, brief: Brief, *, may_change_course: bool) -> Run:
    """Starts the run or changes its course. Submitting the same text again changes nothing."""
    require_open(actor, brief)
    if errors := review(brief.project, brief.text, brief.intended, brief.pk).errors:
        raise ValidationError(errors[0].summary)
    contract = contract_from(brief.text)
    with transaction.atomic():
        stored = Brief.objects.select_for_update().get(pk=brief.pk)
        if (stored.version, stored.project_id) != (brief.version, brief.project_id):
            raise Conflict("Someone changed the brief just now. Read it, then submit again.")
        if stored.run and stored.run.contract != contract and not may_change_course:
            raise Conflict("This brief's run has started meanwhile. Submitting again changes its course.")
        run = submit_brief(actor, brief, contract)
        mark_submitted(brief)
    return run


def adopted_contract(brief: Brief) -> Contract | None:
    """The planner's tighter contract, if it is now the run's and the brief has never had its text."""
    if not brief.run or not brief.run.plans.filter(proposal=brief.run.version_id).exists():
        return None
    contract = brief.run.contract
    return None if brief.revisions.filter(text=contract.as_text()).exists() else contract


@transaction.atomic
def adopt(actor: User, brief: Brief) -> Brief:
    if not (contract := adopted_contract(brief)):
        raise Conflict("The run has no contract from the planner that the brief lacks.")
    return restore(actor, brief, contract.as_text())
