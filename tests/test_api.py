"""Bad input and permissions, over HTTP."""

import httpx
import pytest

from tests.support import clis
from tests.support.instance import BRIEF
from tests.support.repository import Repository


def refused(trident, path, body, status=422):
    return trident.post(path, body, status)["detail"]


@pytest.fixture
def refuse_project(trident, repo):
    def refuse(**body):
        before = set((trident.home / "mirrors").iterdir())
        detail = refused(trident, "/projects", {"name": "refused", "source": str(repo.path), **body})
        assert trident.api.get("/projects/refused").status_code == 404
        assert set((trident.home / "mirrors").iterdir()) == before
        return detail

    return refuse


def test_a_source_that_is_no_usable_repository_is_refused_with_the_cause(refuse_project, repo, tmp_path):
    (repo.path / "folder").mkdir()
    repo.git("init", tmp_path / "empty")
    assert "no folder" in refuse_project(source=str(tmp_path / "missing"))
    assert "not a git repository" in refuse_project(source=str(tmp_path))
    assert f"inside one: {repo.path}" in refuse_project(source=str(repo.path / "folder"))
    assert "empty repository" in refuse_project(source=str(tmp_path / "empty"))
    assert "no folder" in refuse_project(source="--upload-pack=true")
    assert "no folder" in refuse_project(source="ext::true")
    assert "no branch “trunk”. Its branches include: main" in refuse_project(base="trunk")


def test_a_password_in_a_url_is_neither_stored_nor_repeated(refuse_project, trident):
    detail = refuse_project(source=f"http://person:hunter2@127.0.0.1:{trident.port}/repo.git")
    assert "credential helper" in detail
    assert "hunter2" not in detail


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"max_round": 3}, "Did you mean “max_rounds”?"),
        ({"builder": "nobody"}, "no agent named “nobody”"),
        ({"reviewers": []}, "reviewers: List should have at least 1 item"),
        ({"merge_gate": "yes"}, "'human' or 'auto'"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"max_rounds": True}, "max_rounds"),
        ({"checks": {"tests": "  "}}, "checks.tests"),
        ({"checks": {"tests": "# pytest"}}, "checks.tests"),
        ({"checks": "pytest"}, "checks"),
    ],
)
def test_a_bad_setting_is_named(refuse_project, settings, said):
    assert said in refuse_project(settings=settings)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("checks = [", "not valid TOML"),
        ('merge_gate = "auto"', "never comes from the repository"),
        ('check = {tests = "true"}', "Did you mean “checks”?"),
    ],
)
def test_a_broken_trident_toml_is_named(refuse_project, repo, content, said):
    repo.commit({"trident.toml": content})
    detail = refuse_project()
    assert "trident.toml" in detail
    assert said in detail


def test_a_trident_toml_that_breaks_later_stops_the_run_until_it_is_mended(trident, repo):
    project = trident.project(repo, checks=None, plan_gate="auto")
    repo.commit({"trident.toml": "checks = ["})
    run = trident.submit(project)
    assert "trident.toml is not valid" in run.asks("stuck")["subject"]["summary"]

    repo.commit({"trident.toml": '\ufeff[checks]\r\nsaved-on-windows = "true"\r\n'})
    run.decide("stuck", "retry")
    run.asks("merge")
    assert run.attempts("check")[0]["name"] == "saved-on-windows"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"kind": "oracle"}, "no kind of agent"),
        ({"command": []}, "needs a command"),
        ({"command": ["no-such-program"]}, "was not found"),
        ({"command": ["./agent.sh"]}, "full path"),
        ({"name": "two words"}, "only letters"),
        ({"base_url": "ftp://example.com"}, "http or https"),
        ({"api_key": "two\nlines"}, "line break"),
        ({"comand": ["sh"]}, "comand"),
    ],
)
def test_a_bad_agent_is_refused_with_the_cause(trident, body, said):
    assert said in refused(trident, "/agents", {"name": "refused", "kind": "command", "command": ["sh"], **body})


def test_a_name_is_used_once(trident, repo, refuse_project):
    assert "already exists" in refused(
        trident, "/agents", {"name": trident.agent(), "kind": "command", "command": ["sh"]}
    )
    assert "already exists" in refuse_project(name=trident.project(repo))


def test_a_key_is_stored_encrypted_never_shown_and_not_sent_to_a_new_address(trident):
    agent = {"name": "keyed", "kind": "claude", "command": [str(clis.path("claude"))], "base_url": trident.url}
    created = trident.post("/agents", {**agent, "api_key": "dummy-very-secret"}, 201)

    assert (created["has_key"], created["vendor"]) == (True, "anthropic")
    assert "very-secret" not in trident.api.get("/agents").text
    assert not any(b"very-secret" in path.read_bytes() for path in (trident.home / "database").iterdir())
    assert trident.api.put("/agents/keyed", json={**agent, "base_url": f"{trident.url}/other"}).status_code == 422


def test_without_agents_no_run_starts_and_with_one_vendor_it_works(own_trident, repo):
    own_trident.post("/projects", {"name": "plain", "source": str(repo.path)}, 201)
    assert "No agent is ready" in refused(own_trident, "/projects/plain/runs", {"brief": BRIEF})

    own_trident.agent(vendor="only")
    run = own_trident.submit("plain")
    run.decide("plan")
    run.asks("merge")
    assert run.get("/receipt")["vendors"] == ["only"]


def test_an_invalid_or_oversized_brief_starts_no_run(own_trident, repo):
    path = f"/projects/{own_trident.project(repo)}/runs"
    answer = own_trident.post(path, {"brief": BRIEF.replace("OUT OF SCOPE: none", "")}, 422)
    assert "OUT OF SCOPE" in answer["detail"]
    assert answer["problems"][0]["level"] == "error"
    assert "256 KB" in refused(own_trident, path, {"brief": BRIEF + "x" * 262_144}, 413)
    assert "at most" in refused(own_trident, path, {"brief": "x" * 5_000_000}, 413)
    refused(own_trident, path, {"brief": BRIEF + "\n" + BRIEF})
    assert own_trident.api.get("/runs/1").status_code == 404


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff", b'{"name": "\\ud800"}', b"[" * 100_000])
def test_a_body_that_is_not_a_json_object_is_422(trident, content):
    answer = trident.api.post("/agents", content=content)
    assert answer.status_code == 422
    assert answer.json()["detail"]


def test_every_route_needs_a_valid_token(trident):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert httpx.get(f"{trident.url}/api/v1/decisions", headers=headers, trust_env=False).status_code == 401
    assert trident.api.get(f"/runs/{10**30}").status_code == 404


def test_permission_is_checked_before_input_and_follows_a_persons_role(trident, tmp_path):
    run = trident.run(Repository.create(tmp_path / "private"))
    decision = run.asks("plan")["id"]
    teammate = trident.client("teammate")
    paths = ["/agents", "/projects", f"/projects/{run.project}/runs", f"/decisions/{decision}"]

    def statuses(role):
        trident.api.put(f"/projects/{run.project}/members/teammate", json={"role": role}).raise_for_status()
        posts = [teammate.post(path, content=b"not json").status_code for path in paths]
        return [*posts, teammate.get(f"/runs/{run.id}").status_code, len(teammate.get("/decisions").json()["items"])]

    assert statuses("viewer") == [403, 403, 403, 403, 200, 1]
    assert teammate.post(f"/runs/{run.id}/stop").status_code == 403
    assert statuses("author") == [403, 403, 422, 403, 200, 1]
    assert statuses("maintainer") == [403, 403, 422, 422, 200, 1]
    assert statuses(None) == [403, 403, 404, 404, 404, 0]


def test_a_chunked_body_is_read_and_an_endless_one_is_refused(trident):
    body = b'{"name": "chunked", "kind": "command", "command": ["sh"]}'
    assert trident.api.post("/agents", content=iter([body[:9], body[9:]])).status_code == 201
    assert trident.api.post("/agents", content=iter([b" " * 2**20] * 13)).status_code == 413
