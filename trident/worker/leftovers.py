"""Rows that Django and django-q2 add and never remove."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone
from django_q.models import Failure

# Each is in the log too.
KEEP_FAILURES = timedelta(days=7)


def forget() -> None:
    """A background task."""
    SessionStore.clear_expired()
    Failure.objects.filter(stopped__lt=timezone.now() - KEEP_FAILURES).delete()
