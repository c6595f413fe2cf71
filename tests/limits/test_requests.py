"""Each limit on what people send, from both sides. Rates are in tests/api/test_limits.py."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import httpx
import pytest

from tests.support.instance import BRIEF, PYTHON

pytestmark = pytest.mark.long
KB, MB = 2**10, 2**20
TABLES = ("audit_entry", "briefs_revision", "briefs_template", "jobs_job", "jobs_message", "together_comment")
_numbers = count(1)


class Limit(NamedTuple):
    most: int
    # Sends a request of the given size.
    send: Callable
    status: int
    says: str
    # As large as still fits into a request.
    far: int = 2_000_000


def to(request, body):
    """`body` makes the JSON from a size, and `request` is filled in from the server's world."""
    method, path = request.split()

    def send(world, size):
        return world.trident.api.request(method, path.format_map(vars(world)), json=body(size))

    return send


def new(stem="x"):
    return f"{stem}{next(_numbers)}"


def words(size, start=""):
    """So many bytes."""
    return start + ("Some more words. " * (size // 17 + 1))[: size - len(start) - 1] + "."


def brief(size):
    return words(size, f"{BRIEF}\n## Background\n\n")


def names(number):
    return [f"x{each}" for each in range(number)]


def setting(name, value):
    return to("PATCH /projects/{project}", lambda n: {"settings": {name: value(n)}})


def agent(**fields):
    usual = {"kind": "command", "command": [PYTHON]}
    return to("POST /agents", lambda n: usual | {"name": new()} | {name: make(n) for name, make in fields.items()})


def supply(kind, *, secret):
    def body(size):
        return {"value": "x" * size, "given_to": ["checks"], "secret": secret}

    return to(f"PUT /projects/{{project}}/{kind}/{new('NAME')}", body)


def trident_toml(text):
    def send(world, size):
        world.repo.commit({"trident.toml": text(size)})
        return world.trident.api.post("/projects", json={"name": new(), "source": str(world.repo.path)})

    return send


def padded(world, size):
    return world.trident.api.post(f"/runs/{world.run}/messages", content=b'{"message": "Hello."}'.ljust(size))


def entries(number):
    """So many in all, of which nearly all are the same house rule."""
    return {"settings": {"components": {"all": {"paths": ["x"], "house_rules": ["x"] * (number - 6)}}}}


def keyed(world, size):
    path, key = f"/projects/{world.project}/runs", {"Idempotency-Key": "k" * size}
    return world.trident.api.post(path, json={"brief": BRIEF}, headers=key)


def imported(files):
    def send(world, size):
        parts = [("files", (f"{new()}.md", text)) for text in files(size)]
        return world.trident.api.post(f"/projects/{world.project}/imports", files=parts)

    return send


def drafting(world, size):
    draft = world.trident.post(f"/projects/{world.project}/briefs", {"text": ""}, 201)
    return world.trident.api.post(f"/briefs/{draft['id']}/drafting", json={"request": words(size)})


def in_parts(size):
    return [{"brief": brief(size // 4 + (place < size % 4))} for place in range(4)]


def sections(number):
    return "".join(f"# Part {each}\nWords.\n" for each in range(number))


def routine(**fields):
    def body(size):
        usual = {"name": new(), "prompt": "Look.", "schedule": "0 3 * * *", "budget": {"usd": 1}}
        return usual | {name: make(size) for name, make in fields.items()}

    return to("POST /projects/{project}/routines", body)


def submit(path, field, value, **more):
    return to(f"POST /projects/{{project}}/{path}", lambda n: {field: value(n)} | {k: v() for k, v in more.items()})


def with_fixes(items):
    return BRIEF.replace("FIXES: ", "FIXES:" + "".join(f"\n- Add {name}." for name in names(items - 2)) + "\n- ")


LIMITS = {
    "a body": Limit(2_621_440, padded, 413, "2,621,440 bytes", 12 * MB),
    "a body's entries": Limit(20_000, to("PATCH /projects/{project}", entries), 413, "20,000 entries", 600_000),
    "a brief that is submitted": Limit(256 * KB, submit("runs", "brief", brief), 413, "256 KB"),
    "a brief that is saved": Limit(256 * KB, submit("briefs", "text", brief), 413, "256 KB"),
    "a brief that is linted": Limit(256 * KB, submit("lint", "text", brief), 413, "256 KB"),
    "a brief's items": Limit(200, submit("runs", "brief", with_fixes), 422, "limit of 200", 10_000),
    "an idempotency key": Limit(255, keyed, 422, "at most 255", 8000),
    "a template": Limit(256 * KB, submit("templates", "text", words, name=new), 413, "256 KB"),
    "a request for a draft": Limit(256 * KB, drafting, 413, "256 KB"),
    "an import's files": Limit(100, imported(lambda n: ["A note."] * n), 413, "100 files", 5000),
    "a batch's briefs": Limit(100, submit("batches", "briefs", lambda n: [{"brief": BRIEF}] * n), 422, "100", 9000),
    "a batch's size": Limit(512 * KB, submit("batches", "briefs", in_parts), 413, "512 KB"),
    "a batch's title": Limit(200, submit("batches", "title", words, file=lambda: BRIEF), 422, "at most 200"),
    "a spec": Limit(256 * KB, submit("roadmaps", "text", words), 413, "256 KB"),
    "a spec's sections": Limit(500, submit("roadmaps", "text", sections), 422, "at most 500", 12_000),
    "an idea": Limit(20_000, submit("roadmaps", "idea", words), 413, "20,000"),
    "a routine's prompt": Limit(20_000, routine(prompt=words), 413, "20,000"),
    "a routine's open proposals": Limit(20, routine(max_open=int), 422, "1 to 20", 10**30),
    "a message": Limit(
        20_000, to("POST /runs/{run}/messages", lambda n: {"message": "語" * n}), 413, "20,000", 400_000
    ),
    "a decision's message": Limit(
        20_000, to("POST /decisions/{card}", lambda n: {"action": "park", "message": words(n)}), 413, "20,000"
    ),
    "a comment": Limit(5000, to("POST /runs/{run}/discussion", lambda n: {"text": words(n)}), 413, "5,000"),
    "a variable": Limit(32_000, supply("variables", secret=True), 413, "32,000"),
    "a secret file": Limit(64_000, supply("files", secret=True), 413, "64,000", 400_000),
    "a file": Limit(500_000, supply("files", secret=False), 413, "500,000"),
    "a command": Limit(10_000, setting("setup", words), 422, "at most 10000"),
    "checks": Limit(50, setting("checks", lambda n: dict.fromkeys(names(n), "true")), 422, "at most 50", 19_000),
    "protected paths": Limit(200, setting("protected_paths", names), 422, "at most 200", 19_000),
    "stars in a pattern": Limit(6, setting("protected_paths", lambda n: ["*a" * n]), 422, "at most six", 150),
    "components": Limit(
        200, setting("components", lambda n: {x: {"paths": [x]} for x in names(n)}), 422, "at most 200", 6000
    ),
    "rounds": Limit(100, setting("max_rounds", int), 422, "100", 10**30),
    "allowed hosts": Limit(
        1000, to("PATCH /projects/{project}", lambda n: {"allowed_hosts": names(n)}), 422, "1,000", 19_000
    ),
    "an agent's command": Limit(100_000, agent(command=lambda n: [PYTHON, words(n - len(PYTHON) - 1)]), 422, "100,000"),
    "an agent's key": Limit(8000, agent(api_key=lambda n: "k" * n), 422, "8,000"),
    "trident.toml": Limit(256 * KB, trident_toml(lambda n: words(n, "# ")), 422, "256 KB", 20 * MB),
    "a token's days": Limit(
        3650, to("POST /tokens", lambda n: {"name": new(), "scope": "read", "days": n}), 422, "3650", 10**30
    ),
    "a page of a list": Limit(500, lambda world, n: world.trident.api.get(f"/runs?limit={n}"), 422, "500", 10**30),
}


def stored(trident):
    return trident.rows("SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in TABLES))


@pytest.mark.parametrize("limit", LIMITS.values(), ids=LIMITS)
def test_what_is_past_a_limit_is_refused_by_name_and_what_is_at_it_is_taken(capped, limit):
    before = stored(capped.trident)
    for size in (limit.most + 1, limit.far):
        refused = limit.send(capped, size)
        assert (refused.status_code, limit.says in refused.text) == (limit.status, True), refused.text[:500]
    assert stored(capped.trident) == before

    taken = limit.send(capped, limit.most)
    assert taken.is_success, taken.text[:500]


@pytest.mark.parametrize(
    ("text", "says"),
    [("a." * 100_000 + "a = 1", "at most 32 parts"), ("a = " + "[" * 100_000, "nested too deeply")],
    ids=["a key", "a value"],
)
def test_a_trident_toml_that_is_nested_without_end_is_refused(capped, text, says):
    assert says in trident_toml(lambda _: text)(capped, 0).json()["detail"]


def test_json_that_is_nested_without_end_is_refused(capped):
    assert "recursion limit" in capped.trident.api.post("/agents", content=b"[" * MB).json()["detail"]


@pytest.mark.parametrize("body", [{"command": [1] * 200_000}, dict.fromkeys(names(200_000), 1)], ids=["values", "keys"])
def test_a_body_of_countless_invalid_entries_is_refused_before_any_is_validated(capped, body):
    refused = capped.trident.api.post("/agents", json=body)
    assert (refused.status_code, "20,000 entries" in refused.text) == (413, True)


def test_a_refusal_does_not_give_a_huge_input_back(capped):
    assert len(agent(kind=words)(capped, 2 * MB).text) < 21_000


def test_a_stranger_cannot_send_more_than_a_request_holds(capped):
    with httpx.Client(trust_env=False, timeout=60) as stranger:
        refused = stranger.post(f"{capped.trident.url}/login", content=b" " * (12 * MB + 1))
    assert (refused.status_code, "12 MB" in refused.json()["detail"]) == (413, True)
