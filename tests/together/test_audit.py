import csv
import io
from datetime import UTC, datetime

import pytest
from django.test import Client

from reviewqueue.audit import reading
from tests.pages.browsing import PASSWORD
from tests.pages.records import ask
from tests.support.instance import PYTHON
from trident.accounts.clock import set_zone
from trident.accounts.models import User
from trident.audit.log import record
from trident.audit.models import Entry
from trident.jobs import actions, pausing, waiting
from trident.jobs.models import Decision
from trident.pipeline.delivery.takeover import hand_back, take_over
from trident.projects.actions import change_project, set_role
from trident.projects.agents import save_agent
from trident.projects.models import Agent, Role
from trident.supplies.actions import remove_supply, supply

SECRET = "hunter2-hunter2-hunter2"


def logged(*fields):
    """Oldest first, and each only once."""
    found = list(Entry.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))
    Entry.objects.all().delete()
    return found


def exported(client, query=""):
    text = b"".join(client.get(f"/settings/audit.csv{query}").streaming_content).decode("utf-8-sig")
    return text, list(csv.DictReader(io.StringIO(text)))


def test_every_decision_is_logged_with_what_it_was_bound_to(admin, new_run):
    run, person = new_run(), admin.user
    card = ask(run, "merge", head="abc123", flags=[])
    logged("action")
    actions.decide(person, card, "approve", f"Use {SECRET}", undo_seconds=60)
    bound = {"decision": card.pk, "kind": "merge", "head": "abc123"}
    assert logged("actor", "action", "project", "detail") == [("admin", "decision.approved", "tally", bound)]

    actions.undo(person, card)
    actions.decide(person, card, "park")
    for action in (actions.resume, actions.stop, actions.resume, take_over, hand_back):
        action(person, run)
    pausing.pause(person)
    assert logged("action") == [
        *("decision.undone", "decision.parked", "decision.resumed"),
        *("run.stopped", "run.resumed", "run.taken_over", "run.handed_back", "instance.paused"),
    ]

    waiting.ask(new_run(), "plan", {}, approved_by_policy_of="admin")
    assert logged("actor", "action", "detail__gate_opened_by") == [("Automatic gate", "decision.approved", "admin")]


def test_nothing_is_decided_that_cannot_be_logged(admin, new_run, monkeypatch):
    card = ask(new_run(), "plan")
    monkeypatch.setattr(Entry, "save", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        actions.decide(admin.user, card, "approve")
    assert Decision.objects.get().state == "open"


def test_settings_and_secrets_are_logged_without_their_secrets_and_outlive_everyone(admin, project):
    person = admin.user
    logged("action")
    change_project(person, project, settings={"merge_gate": "auto"})
    change_project(person, project, settings={"merge_gate": "auto"})
    assert logged("detail") == [{"merge_gate": {"from": None, "to": "auto"}}]

    change_project(person, project, settings={"setup": f"curl https://me:{SECRET}@example.com/a?key={SECRET}"})
    remove_supply(person, supply(person, project, "variable", "TOKEN", content=SECRET.encode(), given_to=["setup"]))
    save_agent(person, Agent(), name="second", kind="command", command=[PYTHON, SECRET], api_key=SECRET)
    set_role(person, project, User.objects.create_user("ann").username, Role.AUTHOR)
    project.delete()
    User.objects.all().delete()

    entries = logged("actor", "action", "project", "subject", "detail")
    assert [each[:4] for each in entries] == [
        ("admin", "setting.changed", "tally", "tally"),
        ("admin", "secret.set", "tally", "TOKEN"),
        ("admin", "secret.removed", "tally", "TOKEN"),
        ("admin", "agent.added", "", "second"),
        ("admin", "role.changed", "tally", "ann"),
    ]
    assert SECRET not in str(entries)
    assert entries[3][4]["api_key"] == "changed"


def test_sign_ins_are_logged_but_not_a_password_typed_as_a_name(admin):
    logged("action")
    visitor = Client()
    for name, password in [(SECRET, "x"), ("admin", "wrong"), ("admin", PASSWORD)]:
        visitor.post("/login", {"username": name, "login": name, "password": password})
    visitor.post("/logout")
    assert logged("actor", "action", "subject") == [
        ("", "sign_in.failed", "An unknown name"),
        ("", "sign_in.failed", "admin"),
        ("admin", "sign_in.succeeded", "admin"),
        ("admin", "sign_in.ended", "admin"),
    ]


def test_filters_and_pages_go_by_the_readers_own_days(admin, api, monkeypatch):
    set_zone(admin.user, "Asia/Tokyo")
    for number in range(60):
        record("ann", "role.changed", f"<b>person {number}")
    record("bo", "secret.set", "Late")
    Entry.objects.filter(actor="bo").update(at=datetime(2020, 3, 1, 20, tzinfo=UTC))

    def found(query):
        return len(admin.get(f"/settings/audit?{query}").context["page"])

    assert [found(each) for each in ("action=role", "action=role&page=2", "q=PERSON+59", "actor=bo")] == [50, 10, 1, 1]
    assert [found(f"since=0001-01-01&until={day}") for day in ("2020-03-01", "2020-03-02")] == [0, 1]
    page = admin.get("/settings/audit").text
    assert ("2 Mar 2020, 05:00 JST" in page, "<b>person" in page) == (True, False)
    assert admin.get("/settings/audit.csv?since=soon").status_code == 422
    listed = api(admin, "get", "/audit?actor=ann&limit=59").json()
    assert (len(listed["items"]), listed["next_offset"]) == (59, 59)

    monkeypatch.setattr(reading, "ROWS_AT_ONCE", 7)
    assert len({row["id"] for row in exported(admin, "?actor=ann")[1]}) == 60
    assert exported(admin, "?actor=bo")[1][0]["time"] == "2020-03-02T05:00:00+09:00"


def test_no_cell_of_the_export_is_a_formula_whatever_the_separator(admin):
    for text in ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1", 'a";"=1', "a\r\n=1", "Größe, 5"]:
        record(text, "setting.changed", text, note=text)
    text, rows = exported(admin, "?action=setting")
    assert (len(rows), rows[0]["subject"], rows[-1]["subject"]) == (11, "Größe, 5", "'=1+1")
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=+-@＝"))]
