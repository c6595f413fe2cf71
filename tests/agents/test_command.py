import json
from pathlib import Path

import pytest

from trident.agents.kinds import KINDS, Profile, Task, Usage
from trident.agents.schemas import BuildResult

COMMAND = KINDS["command"]
TASK = Task("fix", 2, "Mend it ✓", BuildResult, {"title": "T"}, writes=True)


def invoke(profile):
    return COMMAND.invoke(profile, TASK, home="/home/agent", model_url="http://127.0.0.1:9")


def test_the_request_is_one_line_of_json():
    [line] = invoke(Profile(("agent",))).stdin.splitlines()
    schema = BuildResult.model_json_schema()
    assert json.loads(line) == {
        "role": "fix",
        "round": 2,
        "prompt": "Mend it ✓",
        "schema": schema,
        "contract": {"title": "T"},
    }


def test_the_room_sees_the_existing_absolute_paths_of_the_command(tmp_path):
    command = ("/bin/sh", __file__, str(tmp_path), str(tmp_path / "absent"), ".", "/" + "x" * 5000)
    invocation = invoke(Profile(command))
    assert (invocation.argv, invocation.read_only) == (command, (Path("/bin/sh"), Path(__file__), tmp_path))


def test_only_an_agent_with_a_base_url_can_reach_a_model():
    plain, connected = Profile(("agent",)), Profile(("agent",), "small", "https://models.test")
    assert (invoke(plain).env, COMMAND.upstream(plain, "key")) == ({}, None)
    assert invoke(connected).env == {"TRIDENT_MODEL_URL": "http://127.0.0.1:9", "TRIDENT_MODEL": "small"}
    assert COMMAND.upstream(connected, "key").headers == {"Authorization": "Bearer key"}
    assert COMMAND.upstream(connected, "").headers == {}


def test_the_last_line_is_the_result_and_its_cost_is_unknown():
    reply = COMMAND.read(0, '{"summary": "early"}\nworking\n{"summary": "a\u2028b"}\r\n\n', "")
    assert (reply.result, reply.usage) == ({"summary": "a\u2028b"}, Usage(cost_usd=None))


@pytest.mark.parametrize("stdout", ["", "null", "[]", '{"summary": "s"}\nbye', '{"summary": "s', "[" * 9999])
def test_any_other_last_line_is_no_result(stdout):
    assert COMMAND.read(0, stdout, "").fault.kind == "no_result"


def test_a_result_with_a_failing_exit_is_a_crash_that_shows_the_end_of_stderr():
    fault = COMMAND.read(3, '{"summary": "s"}', "noise\0\n" * 9999 + "KeyError: 'x'").fault
    assert fault.kind == "crashed"
    assert "status was 3" in fault.message
    assert fault.message.endswith("KeyError: 'x'")
    assert len(fault.message) < 1000
    assert "\0" not in fault.message
