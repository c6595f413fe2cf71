import re
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.api.conftest import Caller
from trident.accounts.models import Scope, Token, User
from trident.audit.models import Entry


@pytest.fixture
def admin(db):
    return User.objects.create_user("admin", is_superuser=True)


def test_a_token_is_shown_once_stored_hashed_and_ends_when_it_is_revoked(client, admin):
    client.force_login(admin)
    made = client.post("/settings/tokens", {"name": "nightly", "scope": Scope.SUBMIT, "days": 30})
    secret = re.search(r"trident_[\w-]{43}", made.text)[0]
    assert secret not in f"{client.get('/settings/tokens').text} {Token.objects.values()} {Entry.objects.values()}"

    own = Caller(secret)("GET /token")
    assert (own["name"], own["scope"], own["account"]) == ("nightly", "submit", "admin")
    client.post(f"/settings/tokens/{own['id']}/revoke")
    Caller(secret)("GET /token", 401)
    assert "Revoked" in client.get("/settings/tokens").text
    assert Entry.objects.filter(action__in=["token.created", "token.revoked"]).count() == 2


def test_a_token_makes_none_that_is_stronger_or_lasts_longer(admin, time_machine):
    Caller.of(admin, Scope.DECIDE)("POST /tokens", 403, name="more", scope="all")
    week = Caller.of(admin, expires=timezone.now() + timedelta(days=7))
    assert "lasts longer" in week("POST /tokens", 403, name="more", scope="read", days=8)["detail"]
    child = Caller(week("POST /tokens", 201, name="more", scope="read")["token"])
    child("GET /runs")
    time_machine.move_to(timezone.now() + timedelta(days=8))
    child("GET /runs", 401)


def test_a_token_for_submitting_cannot_undo_a_park_by_revising_the_brief(world):
    run, revised = f"/runs/{world.run.pk}", world.brief.text.replace("a line", "two lines")
    maintainer = Caller.of(world.maintainer, Scope.DECIDE)
    maintainer(f"POST /decisions/{world.card.pk}", action="park")
    for weaker in (Caller.of(world.admin, Scope.SUBMIT), Caller.of(world.author)):
        assert "parked" in weaker(f"PUT {run}/brief", 409, brief=revised)["detail"]
    assert maintainer(f"GET {run}")["state"] == "parked"
    assert maintainer(f"PUT {run}/brief", brief=revised)["state"] == "plan"


def test_an_admins_token_for_submitting_starts_a_run_and_reaches_no_gate(world):
    agent, project = Caller.of(world.admin, Scope.SUBMIT), f"/projects/{world.project.name}"
    agent(f"POST {project}/runs", 201, brief=world.brief.text)
    assert "scope “decide”" in agent(f"POST /decisions/{world.card.pk}", 403, action="approve")["detail"]
    agent(f"POST /batches/{world.batch.pk}/approve", 403, decisions=[world.card.pk])
    agent(f"PATCH {project}", 403, settings={"merge_gate": "auto"})
    agent(f"POST /runs/{world.run.pk}/take_over", 403)
    agent("POST /tokens", 403, name="more", scope="decide")
    assert agent(f"GET /decisions/{world.card.pk}")["state"] == "open"


def test_what_a_token_made_ends_with_it(world, client):
    leaked, other = Caller.of(world.admin), Caller.of(world.admin)
    child = Caller(leaked("POST /tokens", 201, name="child", scope="all")["token"])
    grandchild = Caller(child("POST /tokens", 201, name="grandchild", scope="read")["token"])
    links = [
        leaked("POST /invitations", 201, note="A friend", admin=True)["url"],
        child(f"POST /people/{world.maintainer.username}/reset-link", 201)["url"],
        grandchild(f"GET /runs/{world.built.pk}/checkout")["command"].split()[2] + "/info/refs?service=git-upload-pack",
    ]
    assert [client.get(link).status_code for link in links] == [200, 200, 200]

    other(f"DELETE /tokens/{leaked('GET /token')['id']}")
    child("GET /token", 401), grandchild("GET /token", 401), other("GET /token")
    assert [client.get(link).status_code for link in links] == [410, 410, 403]
    assert Entry.objects.filter(action="token.revoked").count() == 3


def test_an_invitation_does_not_outlast_the_token_that_made_it(admin, client, time_machine):
    day = Caller.of(admin, expires=timezone.now() + timedelta(days=1))
    invitation = day("POST /invitations", 201, note="A friend", days=30)
    assert invitation["expires"] == day("GET /token")["expires"]
    time_machine.move_to(timezone.now() + timedelta(days=2))
    assert client.get(invitation["url"]).status_code == 410
