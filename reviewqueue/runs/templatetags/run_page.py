from django import template

from reviewqueue.runs.comments import list_unsent, place_of
from reviewqueue.runs.diff.comparison import Comparison
from reviewqueue.runs.diff.markup import visible
from reviewqueue.runs.looks import Since, since_last_look
from trident.accounts.models import User
from trident.context.budget import Fate, Share
from trident.jobs.models import Decision
from trident.pipeline.models import Run

register = template.Library()
register.filter(visible)
register.filter(place_of)


@register.simple_tag
def comment_count(actor: User, run: Run) -> int:
    return len(list_unsent(actor, run.pk))


@register.simple_tag
def new_to(actor: User, run: Run, card: Decision) -> Since | None:
    return since_last_look(actor, Comparison(run, card.subject["start"], card.subject["head"]))


@register.filter
def type_name(value: object) -> str:
    """Tells apart the entries of a mixed list."""
    return type(value).__name__


@register.filter
def total_tokens(parts: list[Share]) -> int:
    return sum(part["tokens"] for part in parts)


@register.filter
def any_cut(parts: list[Share]) -> bool:
    return any(part["fate"] != Fate.WHOLE for part in parts)
