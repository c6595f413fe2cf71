import pytest
from django.test import Client

from tests.access.world import furnished
from trident.accounts.models import Scope, Token
from trident.web import limits


class Caller:
    """Calls the API in this process, and checks each answer's status."""

    def __init__(self, secret):
        self.client = Client(headers={"Authorization": f"Bearer {secret}"})

    @classmethod
    def of(cls, user, scope=Scope.ALL, expires=None):
        return cls(Token.objects.issue(user, user, scope=scope, expires=expires)[1])

    def __call__(self, request, status=200, **body):
        method, path = request.split()
        send = getattr(self.client, method.lower())
        answer = send(f"/api/v1{path}") if method == "GET" else send(f"/api/v1{path}", body, "application/json")
        assert answer.status_code == status, answer.text
        return answer.json() if "json" in answer["Content-Type"] else answer.text


@pytest.fixture
def world(db, repo, monkeypatch):
    return furnished(repo, monkeypatch)


@pytest.fixture(autouse=True)
def _nothing_counted():
    limits.COUNTS.reset()
    yield
    limits.COUNTS.reset()
