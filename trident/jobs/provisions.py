"""What a project gives to one attempt's room: variables, files, services and open hosts."""

from dataclasses import dataclass

from cryptography.fernet import InvalidToken

from trident.jobs.models import Attempt, Job
from trident.jobs.waiting import Stuck
from trident.sandbox.addresses import Endpoint
from trident.sandbox.room import Sandbox, Server
from trident.sandbox.services import arrange
from trident.supplies.models import Audience, Supply
from trident.supplies.secrets import Secrets


@dataclass(frozen=True, repr=False)
class Provisions:
    env: dict[str, str]
    files: dict[str, bytes]
    servers: list[Server]
    open_hosts: list[Endpoint]
    # All the project's, since set-up may have left one where a later command prints it.
    secrets: Secrets


def provisions_for(job: Job, attempt: Attempt, sandbox: Sandbox) -> Provisions:
    audience, unvetted = _audience(attempt), job.is_unvetted or job.improvises
    supplies = list(job.project.supplies.all()) if job.project.has_supplies else []
    try:
        secrets = Secrets.among(supplies)
    except InvalidToken:
        cause = "The project's variables and files were encrypted with another secret_key. An admin enters them again."
        raise Stuck("settings", cause) from None
    given = [each for each in supplies if audience in each.given_to and not (each.secret and unvetted)]
    variables = {each.name: each.content.decode() for each in given if each.kind == Supply.Kind.VARIABLE}
    runs_tests = audience == Audience.CHECKS or (attempt.writes and attempt.role != Attempt.FORMAT)
    # Set-up is told of the services, since loading a project's settings may need that, but starts none: their data
    # would end with it, and it may be what installs them.
    services = arrange(job.services if runs_tests or audience == Audience.SETUP else {}, sandbox.port)
    return Provisions(
        env=services.env | variables | job.variables,
        files={each.name: each.content for each in given if each.kind == Supply.Kind.FILE},
        servers=services.servers if runs_tests else [],
        open_hosts=[] if unvetted else [Endpoint.parse(host) for host in job.project.settings.open_hosts],
        secrets=secrets,
    )


def _audience(attempt: Attempt) -> Audience:
    # The formatter works in the checkout that Forge comes back to.
    if attempt.agent_kind or attempt.writes:
        return Audience.AGENTS
    return Audience.SETUP if attempt.role == Attempt.SETUP else Audience.CHECKS
