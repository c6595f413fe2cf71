"""What the pages do, done through the API."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from briefs.actions import submit_text
from tests.access.table import areas
from tests.access.world import PROJECT, TEXT, TITLE
from tests.api.conftest import Caller
from tests.pages.records import ask, attempt, planned
from trident.api.root import described
from trident.jobs.actions import stop
from trident.jobs.models import Obstacle
from trident.jobs.obstacles import Obstructed, get_help
from trident.jobs.waiting import Stuck


def test_every_answer_and_refusal_is_described():
    for path, methods in described()["paths"].items():
        for method, operation in methods.items():
            assert {401, 403, 404, 422, 429} <= operation["responses"].keys()
            for status, answer in operation["responses"].items():
                schemas = [each["schema"] for each in answer.get("content", {}).values()]
                assert status == 204 or schemas, (method, path, status)
                assert all("$ref" in each or each.get("type") == "string" for each in schemas), (method, path)


def test_a_brief_is_written_found_and_submitted_and_a_lost_race_loses_no_text(world):
    call, project = Caller.of(world.author), f"/projects/{PROJECT}"
    brief = call(f"POST {project}/briefs", 201, text="Only a wish")
    path = f"/briefs/{brief['id']}"
    assert not call(f"POST {project}/lint", text=brief["text"])["ok"]
    call(f"POST {path}/submit", 422, version=0)
    call(f"PATCH {path}", 413, version=0, text="x" * 300_000)
    call(f"PATCH {path}", version=0, text=TEXT.replace(TITLE, "First"))
    call(f"PATCH {path}", 409, version=0, text=TEXT.replace(TITLE, "Zweiter"))
    lost = call(f"GET {path}/revisions")["items"][0]
    restored = call(f"POST {path}/revisions/{lost['id']}", keep="revision")
    assert (lost["contested"], restored["title"]) == (True, "Zweiter")

    image = SimpleUploadedFile("shot.gif", b"GIF89a" + bytes(3_000_000))
    assert call.client.post(f"/api/v1{path}/images", {"image": image}).json()["images"][0]["name"] == "shot.gif"
    call(f"POST {path}/submit", 409, version=0)
    run = call(f"POST {path}/submit", 201, version=restored["version"])["id"]
    assert [each["run"] for each in call("GET /briefs?q=zweiter")["items"]] == [run]
    follow_up = call(f"POST /runs/{run}/deferred/O1/brief", 201)
    assert call("GET /deferred")["items"][0]["deferred"][0]["follow_up"] == follow_up["id"]

    files = [SimpleUploadedFile("all.md", call("GET /briefs.md?q=zweiter").encode())]
    assert "Zweiter" in call.client.post(f"/api/v1{project}/imports", {"files": files}).text
    everything, first = call("GET /briefs"), call("GET /briefs?limit=2")
    rest = call(f"GET /briefs?offset={first['next_offset']}")
    assert (first["items"] + rest["items"], rest["next_offset"]) == (everything["items"], None)


def test_a_diff_is_read_and_its_comments_go_with_a_request_for_changes_until_that_is_undone(world):
    call, card = Caller.of(world.admin), f"/decisions/{world.merge_card.pk}"
    diff = call(f"GET {card}/diff")
    file = f"/runs/{world.built.pk}/diff/{diff['key']}/files/1"
    assert diff["items"][0]["path"] == "README.md"
    assert call(f"GET {file}")["items"][-1] == {"old": None, "new": 1, "text": "Changed.", "cut": 0}
    call(f"POST {file}/comments", 201, line=1, text="Say how.")

    sent = call(f"POST {card}", action="request_changes", undo_seconds=60)
    assert sent["message"] == "README.md:1\n> Changed.\nSay how."
    assert call(f"GET /runs/{world.built.pk}/line-comments")["items"] == []
    assert call(f"POST {card}/undo")["state"] == "open"
    assert len(call(f"GET /runs/{world.built.pk}/line-comments")["items"]) == 1

    chosen = call("GET /notices/preferences") | {"topics": ["merge"], "zone": "Europe/Berlin"}
    assert call("PUT /notices/preferences", **chosen) == chosen


def test_a_mention_is_dismissed_only_for_the_person_who_asks(world):
    viewer, mention = Caller.of(world.viewer), f"/mentions/{world.said.pk}"
    Caller.of(world.author)(f"DELETE {mention}")
    assert [each["id"] for each in viewer("GET /mentions")["items"]] == [world.said.pk]
    viewer(f"DELETE {mention}")
    assert viewer("GET /mentions")["items"] == []


@pytest.mark.long
def test_every_read_answers_for_a_run_that_is_new_held_up_or_stopped(world):
    client, run = Caller.of(world.admin).client, submit_text(world.author, world.project, TEXT)
    rows = [row for area in areas().values() for row in area.ROWS if row.kind == "api" and "GET" in row.methods]

    def read_all(card):
        things = vars(world) | {"run": run, "card": card}
        for address in [*(row.address.format_map(things) for row in rows), f"/api/v1/runs/{run.pk}/diff"]:
            assert client.get(address).status_code < 500, address

    read_all(world.merge_card)
    attempt(run, state="running", exit_code=None)
    get_help(run, Obstructed("key", "The target branch is red", Stuck("red_target", "Mend it.")))
    obstacle = Obstacle.objects.get()
    read_all(ask(obstacle, "stuck", **obstacle.subject))
    question = planned(run, steps=[], questions=[{"text": "Which file?"}])
    stop(world.admin, run)
    read_all(question)
