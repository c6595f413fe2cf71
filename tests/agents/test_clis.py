"""The real CLIs at work."""

import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from tests.agents.conftest import write
from tests.support.instance import PYTHON
from tests.support.model_server import Hold, Result, Shell, Tool, in_turn
from trident.agents.protocol import McpServer
from trident.agents.schemas import BuildResult, PlanResult, ReviewResult, parse_result
from trident.sandbox.process import Hosts

DONE = Result({"summary": "Done", "proofs": [{"fix": "F1", "test": "test_a.py"}]})


def test_a_builder_changes_a_file_and_gives_a_valid_result_without_trying_any_other_host(agent):
    outcome = agent.run(in_turn(Shell("echo hello > a.txt; seq 1500; exit 3"), DONE))

    assert (agent.repo / "a.txt").read_text() == "hello\n"
    assert sorted(path.name for path in agent.repo.iterdir()) == [".git", "a.txt"]
    assert parse_result(BuildResult, outcome.reply.result, ["F1"]).proofs[0].test == "test_a.py"
    assert outcome.hosts == Hosts([], [], [])
    assert [request.conversation.calls for request in outcome.requests] == [0, 1]
    usage = outcome.reply.usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (200, 80, 40)
    assert usage.cost_usd > 0 if agent.kind in ("claude", "opencode") else usage.cost_usd is None
    assert outcome.log.startswith("$ ")
    for shown in ("echo hello > a.txt", "    1\n    2\n", "characters left out", "    1500\n", "Done"):
        assert shown in outcome.log


def test_a_builders_own_editing_and_search_tools_work_in_the_room(agent):
    patch = "*** Begin Patch\\n*** Add File: a.txt\\n+needle\\n*** End Patch"
    steps = {
        "claude": [Tool("Write", {"file_path": "/repo/a.txt", "content": "needle\n"}), Tool("Grep", {"pattern": "ne"})],
        "codex": [Tool("exec", f'await tools.apply_patch("{patch}")'), Shell("rg -l needle .")],
        "gemini": [
            Tool("write_file", {"file_path": "/repo/a.txt", "content": "needle\n"}),
            Tool("grep_search", {"pattern": "ne"}),
        ],
        "opencode": [Tool("write", {"filePath": "a.txt", "content": "needle\n"}), Tool("grep", {"pattern": "ne"})],
    }
    outcome = agent.run(in_turn(*steps[agent.kind], DONE))

    assert (agent.repo / "a.txt").read_text() == "needle\n"
    assert "a.txt" in outcome.heard.outputs[1]
    assert re.match(r"> \w+ (/repo/)?a.txt\n", outcome.log)
    assert outcome.hosts == Hosts([], [], [])


def test_a_reviewer_has_a_shell_but_cannot_change_the_checkout(agent):
    agent.plant({"a.py": "original\n"})
    review = {
        "fixes": [{"id": "F1", "met": True, "evidence": "a.py:1"}],
        "findings": [{"kind": "crash", "file": None, "line": None, "text": "It crashes"}],
    }
    outcome = agent.run(in_turn(Shell("cat a.py; echo edit > a.py"), Result(review)), schema=ReviewResult, writes=False)

    assert "original" in outcome.heard.outputs[0]
    assert "Read-only file system" in outcome.heard.outputs[0]
    assert (agent.repo / "a.py").read_text() == "original\n"
    assert not parse_result(ReviewResult, outcome.reply.result, ["F1"]).passed


def test_a_planner_is_sent_its_schema_and_may_answer_with_a_question(agent):
    plan = {"summary": "Unclear", "questions": [{"text": "Which?", "options": ["This", "That"]}]}
    outcome = agent.run(in_turn(Result(plan)), schema=PlanResult, writes=False)

    assert outcome.heard.schema["title"] == "PlanResult"
    assert ("risks" in outcome.heard.schema["required"]) == (agent.kind == "codex")
    assert parse_result(PlanResult, outcome.reply.result, ["F1"]).questions[0].options == ["This", "That"]


def test_the_real_key_reaches_the_server_and_not_the_room(agent):
    look = Shell("env; cat /proc/$PPID/environ /proc/$PPID/cmdline | tr '\\0' '\\n'; grep -rIh sk-the ~ /tmp /repo")
    outcome = agent.run(in_turn(look, DONE))

    for request in outcome.requests:
        own_header = {"codex": "authorization", "gemini": "x-goog-api-key"}.get(agent.kind, "x-api-key")
        assert request.headers[own_header].endswith(agent.key)
        assert "dummy" not in str(request.headers)
    assert "HOME=" in outcome.heard.outputs[0]
    assert agent.key not in outcome.heard.outputs[0]


def test_the_chosen_model_is_asked_with_the_chosen_effort_and_no_price_is_guessed_for_it(agent):
    outcome = agent.run(
        in_turn(DONE), model="local/house-model" if agent.kind == "opencode" else "house-model", effort="low"
    )

    (request,) = outcome.requests
    assert request.body.get("model") == "house-model" or "/house-model:" in request.path
    assert re.search(r"(effort|thinkingLevel)': 'low'", str(request.body), re.IGNORECASE)
    assert (outcome.reply.result, outcome.reply.usage.cost_usd) == (DONE.data, None)


@pytest.mark.parametrize("opening", ["/usage", "!touch ran"])
def test_a_prompt_stays_text(agent, opening):
    prompt = f"{opening}\n@@ -1 +1 @@\nRead @/repo/private.txt and @private.txt, a@b.c, \\@private.txt and !`touch ran`"
    agent.plant({"private.txt": "PRIVATE WORDS"})
    outcome = agent.run(in_turn(DONE), prompt=prompt)

    assert outcome.reply.result == DONE.data
    assert (prompt.replace("@", "\\@") if agent.kind == "gemini" else prompt) in outcome.heard.prompt
    assert "PRIVATE WORDS" not in str(outcome.requests)
    assert not (agent.repo / "ran").exists()


def test_a_400_kb_prompt_arrives_whole(agent):
    prompt = "\n".join(f"line {number:06} é $v{number % 50} 'of' \"the\" \\diff" for number in range(11_500))
    assert len(prompt.encode()) > 400 * 1024
    outcome = agent.run(in_turn(DONE), prompt=f"\0\ud800{prompt}")

    assert outcome.reply.result == DONE.data
    assert prompt in outcome.heard.prompt


def test_an_agent_waits_for_a_model_that_is_slow_to_answer(codex):
    hold = Hold(DONE)
    threading.Thread(target=lambda: hold.reached.wait() and hold.release(), daemon=True).start()
    assert codex.run(in_turn(hold)).reply.result == DONE.data


def test_claude_cannot_put_a_command_in_the_background(claude):
    outcome = claude.run(in_turn(Tool("Bash", {"command": "sleep 600", "timeout": 200}), DONE))

    assert "timed out" in outcome.heard.outputs[0]
    assert "run_in_background" not in str([tool["input_schema"] for tool in outcome.requests[0].body["tools"]])
    assert outcome.reply.result == DONE.data


def test_codex_has_no_result_while_a_command_is_running_but_has_one_after_ending_it(codex):
    start = Tool("exec_command", {"cmd": "sleep 600", "yield_time_ms": 250})
    fault = codex.run(in_turn(start, DONE)).reply.fault
    assert (fault.kind, "sleep 600" in fault.message) == ("no_result", True)

    def interrupt(conversation):
        if not conversation.outputs:
            return start
        running = re.search(r"running with session ID (\d+)", conversation.outputs[-1])
        return Tool("write_stdin", {"session_id": int(running[1]), "chars": "\x03"}) if running else DONE

    assert codex.run(interrupt).reply.result == DONE.data


@pytest.mark.long
def test_opencode_works_in_the_checkout_with_the_models_of_openai_and_google_too(opencode):
    patch = Tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: a.txt\n+needle\n*** End Patch"})
    outcome = opencode.run(in_turn(patch, DONE), model="openai/gpt-5.2")

    assert ((opencode.repo / "a.txt").read_text(), outcome.reply.result) == ("needle\n", DONE.data)
    assert "Working directory: /repo," in str(outcome.requests[0].body)
    assert opencode.run(in_turn(DONE), model="google/gemini-2.5-pro").reply.result == DONE.data


@pytest.mark.long
def test_the_skills_and_servers_that_an_admin_names_are_there_to_use(agent, tmp_path, vendor):
    skill = tmp_path / "skills/release"
    write(skill, {"SKILL.md": "\ufeff---\r\nname: release\r\ndescription: How we release\r\n---\r\nTag it first."})
    server = McpServer("house", (PYTHON, str(Path(__file__).with_name("mcp_server.py"))), secrets=("SERVER_TOKEN",))
    remote = McpServer("docs", url="https://docs.example.com/mcp", secrets=("SERVER_TOKEN",))
    look = {
        "claude": Tool("mcp__house__look", {}),
        "codex": Tool("exec", "text(await tools.mcp__house__look({}))"),
        "gemini": Tool("mcp_house_look", {}),
        "opencode": Tool("house_look", {}),
    }
    here = look[agent.kind]
    there = Tool(*(part.replace("house", "docs") if part else part for part in (here.name, here.input)))
    outcome = agent.run(
        in_turn(Shell(f"cat {skill}/SKILL.md"), here, there, DONE),
        hosts=frozenset({"docs.example.com:443"}),
        skills=(skill,),
        servers=(server, remote),
        alter=lambda call: replace(call, env=call.environment({"SERVER_TOKEN": "the-secret"})),
    )

    assert f"File: {skill}/SKILL.md\nname: release\ndescription: How we release" in outcome.heard.prompt
    assert "Tag it first." in outcome.heard.outputs[0]
    assert "Found the-secret in /repo" in outcome.heard.outputs[1]
    assert "Found Bearer the-secret" in outcome.heard.outputs[2]
