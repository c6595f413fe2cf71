from django import template

from trident.budgets import estimates
from trident.budgets.amounts import Spent
from trident.budgets.forms import LimitsForm
from trident.jobs.models import Decision
from trident.projects.models import Project

register = template.Library()


@register.inclusion_tag("budgets/estimate.html")
def estimate(project: Project) -> dict[str, object]:
    return {"estimate": estimates.estimate(project)}


@register.simple_tag
def raising_form(decision: Decision) -> LimitsForm:
    return LimitsForm(None, decision.subject["budget"]["offer"])


@register.filter
def spent_in(spent: Spent, unit: str) -> str:
    return spent.of(unit)
