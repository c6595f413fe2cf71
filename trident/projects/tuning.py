"""Checking how an admin has tuned an agent."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from trident.agents.kinds import KINDS, Profile
from trident.projects.models import Agent

ROLES = ("plan", "build", "review")
MAX_SKILLS = 100
# Linux starts no program with an argument of over 128 KB.
MAX_COMMAND_BYTES = 100_000
SERVER_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)
VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def checked_url(field: str, url: str) -> str:
    try:
        URLValidator(["http", "https"], regex=r"\Ahttps?://[^\s/?#@]+[^\s?#]*\Z")(url)
        _ = urlsplit(url).port
    except (ValidationError, ValueError):
        raise ValidationError({field: "Give an http or https address, with no password or query."}) from None
    return url


def checked_command(field: str, command: Sequence[str]) -> list[str]:
    """With the program's full path, because a service has another PATH than a terminal."""
    if any("\0" in word for word in command):
        raise ValidationError({field: "A command cannot hold a NUL character."})
    if len(" ".join(command).encode()) > MAX_COMMAND_BYTES:
        raise ValidationError({field: f"A command holds at most {MAX_COMMAND_BYTES:,} bytes."})
    program = os.path.expanduser(command[0])
    if "/" in program and not program.startswith("/"):
        raise ValidationError({field: f"Give the full path of {program}: the repository cannot supply it."})
    if not (path := shutil.which(program)):
        raise ValidationError({field: f"The program {program} was not found, or is not executable."})
    return [os.path.abspath(path), *command[1:]]


def checked_roles(roles: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    if unknown := sorted(roles.keys() - ROLES):
        raise ValidationError({"roles": f"There is no role “{unknown[0]}”. The roles are: {', '.join(ROLES)}."})
    if any(tuning.keys() - {"model", "effort"} for tuning in roles.values()):
        raise ValidationError({"roles": "A role has only a model and an effort."})
    given = {role: {key: text.strip() for key, text in each.items() if text.strip()} for role, each in roles.items()}
    return {role: tuning for role, tuning in given.items() if tuning}


def check_models_and_efforts(agent: Agent) -> None:
    kind = KINDS[agent.kind]
    for role in ("", *agent.roles):
        profile, prefix = agent.profile_for(role), f"{role}_" if role else ""
        if profile.effort not in ("", *kind.efforts):
            raise ValidationError({f"{prefix}effort": f"The efforts of this kind are: {', '.join(kind.efforts)}."})
        if not profile.model.isprintable() or len(profile.model) > 200:
            raise ValidationError({f"{prefix}model": "A model's name is one line of at most 200 characters."})
        if problem := _model_problem(agent, profile):
            raise ValidationError({f"{prefix}model": problem})


def _model_problem(agent: Agent, profile: Profile) -> str:
    kind = KINDS[agent.kind]
    if problem := kind.model_problem(profile):
        return problem
    if kind.vendor_of(profile.model) != kind.vendor_of(agent.model):
        return "An agent has one key, so all its models need the same provider."
    return ""


def checked_skills(paths: Sequence[str]) -> list[str]:
    """Each is a skill's folder, or a folder of skills."""
    skills: list[str] = []
    for text in filter(None, map(str.strip, paths)):
        folder = Path(os.path.expanduser(text.removesuffix("/SKILL.md")))
        within = sorted(folder.glob("*")) if os.path.isdir(folder) else []
        found = [folder] if _is_skill(folder) else list(filter(_is_skill, within))
        if not (folder.is_absolute() and found):
            raise ValidationError({"skills": f"{text} is not the full path of a folder that has a SKILL.md."})
        skills += map(str, found)
    if len(skills := list(dict.fromkeys(skills))) > MAX_SKILLS:
        raise ValidationError({"skills": f"An agent has at most {MAX_SKILLS} skills."})
    return skills


def _is_skill(folder: Path) -> bool:
    return os.path.isfile(folder / "SKILL.md")


def checked_servers(agent: Agent, servers: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    if servers and agent.is_command:
        raise ValidationError({"mcp_servers": "A command agent starts its own MCP servers."})
    return {name: _server(name, server) for name, server in servers.items()}


def _server(name: str, server: Mapping[str, Any]) -> dict[str, Any]:
    command, url, secrets = server.get("command"), server.get("url"), list(server.get("secrets", ()))
    for wrong, problem in (
        (not SERVER_NAME.fullmatch(name), "a name has at most 40 letters, digits, hyphens and underscores"),
        (bool(command) == bool(url), "give either a command or an address"),
        (not all(map(VARIABLE.fullmatch, secrets)), "name each secret as a variable, without its value"),
        (url and len(secrets) > 1, "an address takes one secret, as its Bearer token"),
    ):
        if wrong:
            raise ValidationError({"mcp_servers": f"{name}: {problem}."})
    if command:
        return {"command": checked_command("mcp_servers", command), "secrets": secrets}
    return {"url": checked_url("mcp_servers", str(url)), "secrets": secrets}
