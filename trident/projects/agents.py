"""Actions on agents."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.agents import install
from trident.agents.kinds import KINDS
from trident.projects.crew import named_agents
from trident.projects.keys import seal
from trident.projects.models import Agent, Project


def save_agent(
    actor: User,
    agent: Agent,
    *,
    name: str,
    kind: str,
    vendor: str = "",
    command: Sequence[str] = (),
    model: str = "",
    base_url: str = "",
    api_key: str = "",
) -> Agent:
    """Create or change an agent. An empty `api_key` keeps the stored one."""
    require_admin(actor)
    if kind not in KINDS:
        raise ValidationError({"kind": f"There is no kind of agent “{kind}”. The kinds are: {', '.join(KINDS)}."})
    if agent.pk and name != agent.name:
        _require_unused(agent)
    api_key, base_url = api_key.strip(), _base_url(base_url.strip())
    if not (api_key.isascii() and api_key.isprintable()):
        raise ValidationError({"api_key": "The key holds a line break or another character that no API key has."})
    if agent.sealed_key and not api_key and (kind, base_url) != (agent.kind, agent.base_url):
        raise ValidationError({"api_key": "Enter the key again: a stored key is never sent to a new address."})
    agent.name, agent.kind, agent.model, agent.base_url = name.strip(), kind, model.strip(), base_url
    agent.vendor = vendor.strip().lower() or KINDS[kind].vendor or agent.name
    agent.command = _full_command(kind, command)
    if api_key:
        agent.sealed_key = seal(api_key)
    with transaction.atomic():
        agent.full_clean()
        agent.save()
    return agent


def key_in_environment(actor: User, kind: str) -> str:
    """The key in the server's environment. It is used only when an admin takes it."""
    require_admin(actor)
    return os.environ.get(KINDS[kind].key_variable, "")


@transaction.atomic
def remove_agent(actor: User, agent: Agent) -> None:
    require_admin(actor)
    _require_unused(agent)
    agent.delete()


def install_cli(actor: User, kind: str) -> Path:
    """Install a vendor's CLI into the data folder, and move agents that use an earlier install on to it."""
    require_admin(actor)
    tools = settings.TRIDENT_HOME.tools
    try:
        executable = install.install(kind, tools)
    except install.InstallError as error:
        raise ValidationError(str(error)) from None
    for agent in Agent.objects.filter(kind=kind):
        program = Path(agent.command[0])
        if program.is_relative_to(tools) or not program.exists():
            Agent.objects.filter(pk=agent.pk).update(command=[str(executable)])
    return executable


def _base_url(url: str) -> str:
    if url:
        try:
            URLValidator(["http", "https"], regex=r"\Ahttps?://[^\s/?#@]+[^\s?#]*\Z")(url)
            _ = urlsplit(url).port
        except (ValidationError, ValueError):
            raise ValidationError({"base_url": "Give an http or https address, with no password or query."}) from None
    return url


def _full_command(kind: str, command: Sequence[str]) -> list[str]:
    """With the program's full path, because a service has another PATH than a terminal."""
    if not command:
        if kind == Agent.Kind.COMMAND:
            raise ValidationError({"command": "A command agent needs a command."})
        if found := install.locate(kind, settings.TRIDENT_HOME.tools):
            return [str(found)]
        raise ValidationError({"command": f"The {kind} CLI is not installed. Run: trident agent install {kind}"})
    program, *arguments = command
    if any("\0" in word for word in command):
        raise ValidationError({"command": "A command cannot hold a NUL character."})
    if arguments and kind != Agent.Kind.COMMAND:
        raise ValidationError({"command": f"Give only the path of the {kind} CLI; Trident chooses its arguments."})
    program = os.path.expanduser(program)
    if "/" in program and not program.startswith("/"):
        raise ValidationError({"command": f"Give the full path of {program}: the repository cannot supply an agent."})
    if not (path := shutil.which(program)):
        raise ValidationError({"command": f"The program {program} was not found, or is not executable."})
    return [os.path.abspath(path) if kind == Agent.Kind.COMMAND else os.path.realpath(path), *arguments]


def _require_unused(agent: Agent) -> None:
    users = [p.name for p in Project.objects.all() if any(name == agent.name for _, name in named_agents(p.settings))]
    if users:
        raise ValidationError(f"{agent.name} is named in the settings of {', '.join(users)}. Change those first.")
