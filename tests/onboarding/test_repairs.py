import json
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
import tomli_w

from tests.onboarding.conftest import Onboarding
from tests.support.instance import Instance

RED = {"checks": {"built": "test -f built || { echo Build it first; exit 1; }", "tests": "python3 -m unittest"}}


def repairing(settings, when=""):
    return {"if": when, "result": {"summary": "It was never built.", "settings": tomli_w.dumps(settings)}}


def test_an_agent_reads_the_output_and_its_repair_needs_accepting(onboarding):
    project = onboarding({"repair": repairing(RED | {"setup": "touch built"}, when="\nBuild it first\n")})
    ended = project.tries(settings=RED)
    assert [(each["origin"], each["state"]) for each in ended["trials"]] == [("person", "failed"), ("repair", "green")]
    assert ended["trials"][1]["changes"] == [{"place": "setup", "before": None, "after": "touch built", "warning": ""}]

    assert "An agent changed" in project.confirm(ended, 422)["detail"]
    project.confirm(ended, accept_repair=True)
    assert project.settings["setup"] == "touch built"


def test_a_repair_that_empties_the_checks_is_shown_for_what_it_is(onboarding):
    hollow = {"checks": {"built": "test -f built 2>/dev/null || true || true", "fine": "echo ok"}}
    ended = onboarding({"repair": repairing(hollow)}).tries(settings=RED)
    assert ended["trials"][1]["warnings"] == [
        "checks.built: It may hide a failure.",
        "checks.tests: This check was removed.",
        "checks.fine: It checks nothing.",
        "The checks ran 0 tests, where an earlier try ran 1.",
    ]


@pytest.mark.long
def test_repairs_are_capped(onboarding):
    script = {f"repair:{number}": repairing({"checks": {"tests": f"exit {number}"}}) for number in range(1, 9)}
    ended = onboarding(script).tries(settings={"checks": {"tests": "false"}})
    assert [each["state"] for each in ended["trials"]] == ["failed"] * 4
    assert "3 tries" in ended["ending"]


@pytest.mark.long
def test_a_repair_cannot_set_what_is_for_an_admin(onboarding):
    ended = onboarding({"repair": repairing(RED | {"open_hosts": ["localhost:5432"]})}).tries(settings=RED)
    assert (ended["state"], len(ended["trials"])) == ("failed", 1)
    assert "“open_hosts” is not tried here" in ended["ending"]


@pytest.fixture
def private_host():
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.long
def test_a_persons_set_up_has_secrets_and_teaches_hosts_and_an_agents_has_neither(tmp_path, repo, private_host):
    host, asked = private_host

    def settings(who, check):
        fetch = f'curl -s --noproxy "" -x "$HTTP_PROXY" http://{host}/{who}; echo "token of ${{#TOKEN}}"'
        return {"setup": fetch, "checks": {"tests": f"{fetch}; {check}"}}

    with Instance(tmp_path / "trident", {"TRIDENT_PRIVATE_HOSTS": host}) as trident:
        project = Onboarding(trident, repo, {"repair": repairing(settings("agent", "true"))})
        secret = {"value": "a-dummy-token", "given_to": ["setup", "checks", "agents"]}
        trident.api.put(f"/projects/{project.project}/variables/TOKEN", json=secret).raise_for_status()
        ended = project.tries(settings=settings("person", "false"))
        assert trident.api.get(f"/projects/{project.project}").json()["allowed_hosts"] == [host]

        needy = {"setup": f'curl -sf --noproxy "" -x "$HTTP_PROXY" http://{host}/agent', "checks": {"tests": "true"}}
        refused = Onboarding(trident, repo, {"repair": repairing(needy)}).tries(settings=RED)
        assert f"may not reach {host}" in refused["ending"]

    persons, agents = (trial["attempts"][:2] for trial in ended["trials"])
    assert asked == ["/person", "/person"], json.dumps(ended, indent=1)
    assert [each["log"][-11:] for each in persons] == ["token of 13"] * 2
    assert [(each["log"][-10:], each["refused_hosts"]) for each in agents] == [("token of 0", [host])] * 2
