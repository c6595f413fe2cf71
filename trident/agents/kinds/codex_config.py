"""The two files that set Codex up for one task."""

import json
import re
from typing import Any

from trident.agents.protocol import McpServer, Profile

SETTINGS = """\
model_provider = "trident"
model_reasoning_effort = {effort}
cli_auth_credentials_store = "file"
developer_instructions = '''
You run unattended, so nobody can answer a message. Before your final answer, wait for or kill every command
that you started. An answer given while one is still running is discarded.'''
approval_policy = "never"
allow_login_shell = false
check_for_update_on_startup = false
project_doc_max_bytes = 0
web_search = "disabled"
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
tools.experimental_request_user_input.enabled = false

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
goals = false
hooks = false
image_generation = false
plugins = false
shell_snapshot = false
skill_mcp_dependency_install = false
sleep_tool = false
tool_suggest = false
unbounded_connection_retries = false

[model_providers.trident]
name = "trident"
{access}
wire_api = "responses"
# These two multiply.
request_max_retries = 1
stream_max_retries = 3

[skills]
include_instructions = false
bundled.enabled = false
"""

# Codex gives an MCP server only the variables that are named, and without these it would have no network.
NETWORK_VARIABLES = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "UV_DEFAULT_INDEX"),
)
SKILL_NAME = re.compile(r"\$([\w:-]+)", re.ASCII)
SKILL_LINK = re.compile(r"\[\$[\w:-]+\]\s*\(([^)]*)", re.ASCII)


def config_toml(profile: Profile, model_url: str, prompt: str) -> str:
    """Codex has no switch for a repository's skills as a whole.

    With their list left out of its instructions, it still loads any that the prompt mentions, as "$name" or
    "[$name](path)". A diff can hold either, so everything that looks like a mention is disabled.
    """
    links = (link.strip().removeprefix("skill://") for link in SKILL_LINK.findall(prompt))
    mentions = [("name", name) for name in SKILL_NAME.findall(prompt)]
    mentions += [("path", link) for link in links if "/" in link]
    disabled = (
        f"[[skills.config]]\n{key} = {_quoted(value)}\nenabled = false\n" for key, value in dict.fromkeys(mentions)
    )
    by_key = f'base_url = {_quoted(f"{model_url}/v1")}\nenv_key = "CODEX_API_KEY"'
    settings = SETTINGS.format(
        effort=_quoted(profile.effort or "high"), access="requires_openai_auth = true" if profile.sign_in else by_key
    )
    return "".join([settings, *disabled, *map(_server, profile.servers)])


def _server(server: McpServer) -> str:
    lines = [f"[mcp_servers.{_quoted(server.name)}]", "required = true", "startup_timeout_sec = 60"]
    if server.url:
        lines += [f"url = {_quoted(server.url)}", *(f"bearer_token_env_var = {_quoted(n)}" for n in server.secrets[:1])]
    else:
        program, *arguments = server.command
        variables = [*NETWORK_VARIABLES, *server.secrets]
        lines += [f"command = {_quoted(program)}", f"args = {_quoted(arguments)}", f"env_vars = {_quoted(variables)}"]
    return "".join(f"{line}\n" for line in lines)


def strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """A JSON schema as OpenAI's strict mode wants it: closed objects, every property required, no defaults."""
    strict = {key: value for key, value in schema.items() if key != "default"}
    for key in strict.keys() & {"properties", "$defs"}:
        strict[key] = {name: strict_schema(part) for name, part in strict[key].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [strict_schema(part) for part in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = strict_schema(strict["items"])
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    if "$ref" in strict and len(strict) > 1:
        # A reference may have no other key beside it.
        strict["anyOf"] = [{"$ref": strict.pop("$ref")}]
    return strict


def _quoted(text: str | list[str]) -> str:
    # A JSON string is a TOML string, except that TOML wants DEL escaped too.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
