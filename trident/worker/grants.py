"""What the gateway lets each room reach."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection

from trident.jobs.launch import sandbox
from trident.jobs.models import Attempt
from trident.projects.models import Agent
from trident.sandbox.gateway import Grant, Model, serve
from trident.sandbox.operator_hosts import mirror_hosts, private_hosts
from trident.sandbox.room import RoomError
from trident.sandbox.routes import Routes


def room_problem() -> str | None:
    """Why no agent could run on this host, with the fix."""
    try:
        Routes()
        return sandbox().problem()
    except (ValueError, RoomError) as error:
        return str(error)


def run_gateway(ready: Callable[[], None]) -> None:
    ready()  # A room's relay waits for the socket.
    serve(settings.TRIDENT_HOME.gateway, grant_for)


def grant_for(ticket: str) -> Grant | None:
    """Read for each connection, so a changed key or allow-list holds at once."""
    try:
        running = Attempt.objects.filter(ticket=ticket, state=Attempt.State.RUNNING)
        attempt = running.select_related("agent", "job__project").defer("input", "log").first()
        unvetted = attempt is not None and attempt.job.is_unvetted
    finally:
        connection.close()  # Each connection has a thread of its own.
    if attempt is None:
        return None
    project, model = attempt.job.project, model_of(attempt.agent) if attempt.agent else None
    if unvetted:
        return Grant(attempt.process.journal, model=model)
    if attempt.job.improvises and not attempt.agent_kind:
        # A mirror that an admin has removed stays out.
        more = mirror_hosts() - set(project.seen_hosts) if attempt.role == Attempt.SETUP else frozenset()
        return Grant(attempt.process.journal, hosts=more.union(project.allowed_hosts) - private_hosts())
    return Grant(
        journal=attempt.process.journal,
        hosts=frozenset(project.allowed_hosts) | (attempt.agent.hosts if attempt.agent else frozenset()),
        public=attempt.trusted,
        model=model,
        open_hosts=frozenset(project.settings.open_hosts),
    )


def model_of(agent: Agent) -> Model | None:
    upstream = agent.upstream()
    return Model(upstream.base_url, upstream.headers, upstream.paths) if upstream else None
