from typing import Any

from django.http import Http404, HttpRequest
from ninja import Router, Status

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.http import ADMIN, Bearer, Body, granted
from trident.projects.models import Agent
from trident.roster import actions
from trident.roster.standing import Standing

router = Router()

SHOWN = (
    *("name", "kind", "vendor", "command", "model", "effort", "roles", "base_url"),
    *("skills", "mcp_servers", "access", "account", "scripted"),
)


class ServerBody(Body):
    command: list[str] | None = None
    url: str | None = None
    secrets: list[str] | None = None


class AgentBody(Body):
    name: str
    kind: str
    vendor: str | None = None
    command: list[str] | None = None
    model: str | None = None
    effort: str | None = None
    roles: dict[str, dict[str, str]] | None = None
    base_url: str | None = None
    skills: list[str] | None = None
    mcp_servers: dict[str, ServerBody] | None = None
    fallback: str | None = None
    access: str | None = None
    api_key: str | None = None


def _named(actor: User, name: str) -> Agent:
    require_admin(actor)
    if agent := Agent.objects.filter(name=name).first():
        return agent
    raise Http404(f"There is no agent “{name}”.")


@router.post("/agents", auth=ADMIN, response={201: dict[str, Any]})
def add_agent(request: HttpRequest, body: AgentBody) -> Status[dict[str, Any]]:
    actor, _ = granted(request)
    return Status(201, _agent(actions.save(actor, Agent(), **body.model_dump(exclude_none=True))))


@router.get("/agents", auth=ADMIN)
def list_agents(request: HttpRequest) -> dict[str, Any]:
    return {"items": [_agent(agent) for agent in Agent.objects.all()]}


@router.get("/agents/{name}", auth=Bearer(_named))
def show_agent(request: HttpRequest, name: str) -> dict[str, Any]:
    return _agent(granted(request)[1])


@router.put("/agents/{name}", auth=Bearer(_named))
def change_agent(request: HttpRequest, name: str, body: AgentBody) -> dict[str, Any]:
    return _agent(actions.save(*granted(request), **body.model_dump(exclude_none=True)))


@router.post("/agents/{name}/sign-out", auth=Bearer(_named))
def sign_out(request: HttpRequest, name: str) -> dict[str, Any]:
    return _agent(actions.sign_out(*granted(request)))


def _agent(agent: Agent) -> dict[str, Any]:
    state = {"has_key": bool(agent.sealed_key), "problem": Standing.of(agent).problem or None}
    limit = {
        "fallback": agent.fallback.name if agent.fallback else None,
        "limited_until": agent.limited_until if agent.is_limited else None,
    }
    return {field: getattr(agent, field) for field in SHOWN} | state | limit
