from django import template

from reviewqueue.runs.comments import unsent
from trident.accounts.models import User
from trident.pipeline.models import Run

register = template.Library()


@register.simple_tag
def comment_count(actor: User, run: Run) -> int:
    return unsent(actor, run.pk).count()
