from django import template

from reviewqueue.notices.models import Failure
from trident.accounts.models import User

register = template.Library()


@register.filter
def first_failed_notice(user: object) -> Failure | None:
    return Failure.objects.visible_to(user).first() if isinstance(user, User) else None
