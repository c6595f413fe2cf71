"""What this host has for the work: repositories, agents, signing keys, and room."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import psutil
from cachetools.func import ttl_cache
from django.conf import settings
from django.core.exceptions import ValidationError

from trident.hosts.identity import HOST, is_shared
from trident.hosts.models import Host
from trident.jobs import disk
from trident.projects.crew import Crew
from trident.projects.models import Agent, Project
from trident.remotes.source import is_local


def lacks(project: Project, agents: dict[str, Agent] | None = None) -> str | None:
    """What the project's jobs would miss here, "" for nothing, or None if its repository is out of reach."""
    mirror = project.mirror
    if not mirror.exists or (mirror.is_copy and is_local(project.source)):
        return None
    try:
        crew = Crew.of(project.settings, agents)
    except ValidationError:
        return ""  # No host could do better, and the job will say so.
    missing = [each for agent in crew.agents for each in _missing(agent)]
    if (key := mirror.committer.key) and not _has_key(key):
        missing.append("the signing key")
    return ", ".join(missing)


def _missing(agent: Agent) -> Iterable[str]:
    if agent.command and not shutil.which(agent.profile.command[0]):
        yield f"the program of {agent.name}"
    if agent.subscribes and not agent.is_ready:
        yield f"the sign-in of {agent.name}"
    if not all(map(os.path.exists, agent.skills)):
        yield f"the skills of {agent.name}"


@ttl_cache(ttl=60)
def _has_key(key: str) -> bool:
    if "/" in key:
        return Path(key).expanduser().exists()
    try:
        return not subprocess.run(["gpg", "--list-secret-keys", "--", key], capture_output=True, timeout=5).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def equipment() -> dict[str, object]:
    """The fields of Host that say what it can work on."""
    agents = {agent.name: agent for agent in Agent.objects.all()}
    projects = {str(project.pk): lacks(project, agents) for project in Project.objects.all()}
    return {
        "projects": {number: lack for number, lack in projects.items() if lack is not None},
        "agents": [agent.pk for agent in agents.values() if not any(_missing(agent))],
    }


def room() -> dict[str, object]:
    """The fields of Host that say how busy its machine is."""
    return {
        "places": max(settings.TRIDENT_MAX_PARALLEL, 0),
        "cores": os.cpu_count() or 1,
        "load": os.getloadavg()[0],
        "memory_free_mb": psutil.virtual_memory().available // 2**20,
        "disk_free_mb": shutil.disk_usage(settings.TRIDENT_HOME.root).free // 2**20,
        "disk_is_low": disk.is_low(),
    }


def report_equipment() -> None:
    """For a change that jobs are about to be woken for, which cannot wait for the next beat. Only others need it."""
    if is_shared() and Host.objects.exclude(key=HOST).exists():
        Host.objects.filter(key=HOST).update(**equipment())
