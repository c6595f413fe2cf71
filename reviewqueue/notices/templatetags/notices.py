from django import template
from django.db.models import QuerySet

from reviewqueue.notices.models import Failure
from trident.accounts.models import User
from trident.database.statements import prepared

register = template.Library()


@register.filter
def first_failed_notice(user: object) -> Failure | None:
    return _failures.first(user) if isinstance(user, User) else None


@prepared
def _failures(actor: User) -> QuerySet[Failure]:
    return Failure.objects.visible_to(actor)[:1]
