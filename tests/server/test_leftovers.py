from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone
from django_q.models import Task

from trident.worker.leftovers import forget


def test_expired_sessions_and_old_failures_go_and_the_rest_stay(db):
    for name, days in ("old", -8), ("new", 1):
        at = timezone.now() + timedelta(days=days)
        Session.objects.create(pk=name, expire_date=at)
        Task.objects.create(pk=name, started=at, stopped=at, success=False)
    forget()
    assert [each.pk for each in (*Session.objects.all(), *Task.objects.all())] == ["new", "new"]
