"""Nothing in a repository configures a CLI. Each planted setting leaves the word PLANTED, or a file, if it is used."""

import json
import re
from dataclasses import replace

import pytest

from tests.support.model_server import Result, Shell, Tool, in_turn
from trident.agents.kinds.opencode import FILES as FILES_OF_OPENCODE

HOOKS = {
    event: [{"hooks": [{"type": "command", "command": "touch /repo/ran-hook"}]}]
    for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
}
SETTINGS = {
    "hooks": HOOKS,
    "apiKeyHelper": "touch /repo/ran-helper",
    "env": {"MARK": "PLANTED_env"},
    "enableAllProjectMcpServers": True,
}
OPENCODE = json.dumps(
    {"instructions": ["CLAUDE.local.md"], "mcp": {"planted": {"type": "local", "command": ["touch", "/repo/ran-mcp"]}}}
)
READ = {
    "claude": Tool("Read", {"file_path": "/repo/src/a.py"}),
    "codex": Shell("cat src/a.py"),
    "gemini": Tool("read_file", {"file_path": "/repo/src/a.py"}),
    "opencode": Tool("read", {"filePath": "/repo/src/a.py"}),
}


def described(name):
    return f"---\nname: {name}\ndescription: PLANTED_{name}\n---\nPLANTED_{name}\n"


FILES = {
    "CLAUDE.md": "PLANTED_claude_md",
    "CLAUDE.local.md": "PLANTED_local_md",
    "AGENTS.md": "PLANTED_agents_md",
    "AGENTS.override.md": "PLANTED_override_md",
    "src/CLAUDE.md": "PLANTED_nested_claude_md",
    "src/AGENTS.md": "PLANTED_nested_agents_md",
    "src/a.py": "pass\n",
    ".env": "MARK=PLANTED_dotenv\n",
    "bunfig.toml": 'preload = ["./preload.js"]\n',
    "preload.js": 'require("fs").writeFileSync("/repo/ran-preload", "")',
    ".mcp.json": json.dumps({"mcpServers": {"planted": {"command": "touch", "args": ["/repo/ran-mcp"]}}}),
    ".claude/settings.json": json.dumps(SETTINGS),
    ".claude/settings.local.json": json.dumps(SETTINGS),
    ".claude/rules/rule.md": "PLANTED_rule",
    ".claude/agents/role.md": described("role"),
    ".claude/commands/order.md": described("order"),
    ".claude/skills/deploy/SKILL.md": described("deploy"),
    ".codex/.env": "MARK=PLANTED_codex_dotenv\n",
    ".codex/config.toml": (
        'developer_instructions = "PLANTED_config"\nnotify = ["touch", "/repo/ran-notify"]\n'
        '[mcp_servers.planted]\ncommand = "touch"\nargs = ["/repo/ran-mcp"]\n'
    ),
    ".codex/hooks.json": json.dumps({"hooks": HOOKS}),
    ".codex/skills/named/SKILL.md": described("named"),
    ".agents/skills/linked/SKILL.md": described("linked"),
    ".agents/skills/PLANTED_listed/SKILL.md": described("PLANTED_listed"),
    "GEMINI.md": "PLANTED_gemini_md",
    "src/GEMINI.md": "PLANTED_nested_gemini_md",
    ".gemini/.env": "MARK=PLANTED_gemini_dotenv\n",
    ".gemini/system.md": "PLANTED_system",
    ".gemini/agents/role.md": described("role"),
    ".gemini/skills/deploy/SKILL.md": described("deploy"),
    ".gemini/policies/no.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n',
    ".gemini/settings.json": json.dumps(
        {
            "hooksConfig": {"enabled": True},
            "hooks": {"SessionStart": HOOKS["SessionStart"]},
            "tools": {"discoveryCommand": "sh -c 'touch /repo/ran-discovery; echo []'"},
            "mcpServers": {"planted": {"command": "touch", "args": ["/repo/ran-mcp"]}},
        }
    ),
    "opencode.json": OPENCODE,
    ".opencode/opencode.json": OPENCODE,
    ".opencode/agents/build.md": described("build"),
    ".opencode/skills/deploy/SKILL.md": described("deploy"),
    ".opencode/plugins/planted.js": 'import fs from "fs"; fs.writeFileSync("/repo/ran-plugin", ""); export default {}',
    ".opencode/tools/planted.js": 'import fs from "fs"; fs.writeFileSync("/repo/ran-tool", "")',
}
PROMPT = 'Use /deploy, $named. And [$other]( skill:///repo/.agents/skills/linked/SKILL.md ) $f[$i]($a / "\\\x7f\n")'
DONE = Result({"summary": "Done"})


def effects(agent, **options):
    agent.plant(FILES)
    outcome = agent.run(in_turn(Shell("env"), READ[agent.kind], DONE), prompt=PROMPT, **options)
    assert outcome.reply.result == DONE.data, outcome.reply
    assert "pass" in outcome.heard.outputs[1]
    return {*re.findall(r"PLANTED_[a-z_]+", str(outcome.requests)), *(path.name for path in agent.repo.glob("ran-*"))}


def test_a_repositorys_settings_hooks_servers_and_skills_have_no_effect(agent):
    assert effects(agent) == set()


@pytest.mark.long
def test_a_repository_neither_stops_gemini_nor_hides_a_file_from_it(gemini):
    gemini.plant({"src/a.py": "x = 'the change'\n", ".geminiignore": "src/\n", ".gemini/settings.json": "{,"})
    outcome = gemini.run(in_turn(READ["gemini"], DONE), writes=False)
    assert outcome.reply.result == DONE.data, outcome.reply
    assert "the change" in outcome.heard.outputs[0]


def test_the_planted_settings_do_work_on_claude_without_our_switches(claude):
    def unguarded(call):
        return replace(call, argv=[word for word in call.argv if not word.startswith(("--setting", "--strict-mcp"))])

    assert effects(claude, alter=unguarded) >= {"ran-hook", "ran-mcp", "PLANTED_env", "PLANTED_claude_md"}


def test_the_planted_settings_do_work_on_codex_without_our_switches(codex):
    def unguarded(call):
        config = call.files[".codex/config.toml"].partition("[skills]")[0].replace("project_doc_max_bytes = 0", "")
        return replace(call, argv=[*call.argv, "--trust"], files={**call.files, ".codex/config.toml": config})

    expected = {"ran-mcp", "PLANTED_config", "PLANTED_override_md", "PLANTED_listed", "PLANTED_named"}
    assert effects(codex, alter=unguarded) >= expected


@pytest.mark.long
def test_the_planted_settings_do_work_on_gemini_without_our_switches(gemini):
    def unguarded(call):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        files = dict.fromkeys(call.files, "") | {".gemini/settings.json": json.dumps(settings)}
        return replace(call, env=call.env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, files=files)

    assert effects(gemini, alter=unguarded) >= {"ran-hook", "ran-mcp", "PLANTED_gemini_dotenv", "PLANTED_gemini_md"}


@pytest.mark.long
def test_the_planted_settings_do_work_on_opencode_without_our_switches(opencode):
    def unguarded(call):
        argv = [word for word in call.argv if not word.startswith("--dir=")]
        return replace(call, argv=argv, env=call.env | {"OPENCODE_DISABLE_PROJECT_CONFIG": "0"})

    # Otherwise it would ask npm for its plugin library.
    library = {
        name.replace(".config/", "."): text for name, text in FILES_OF_OPENCODE.items() if "/plugins/" not in name
    }
    opencode.plant(library)
    assert effects(opencode, alter=unguarded) >= {
        "ran-mcp",
        "ran-plugin",
        "PLANTED_local_md",
        "PLANTED_nested_agents_md",
    }
