from datetime import datetime

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Bearer, granted
from trident.hosts import actions
from trident.hosts.standing import State, standings

router = Router(tags=["Hosts"])
HOST = Bearer(actions.host_for)


class HostLoad(Answer):
    key: str
    name: str
    location: str = Field(description="Its machine and data folder.")
    serves_pages: bool
    version: str
    state: State
    draining: bool
    seen: datetime
    places: int = Field(description="How many jobs it works on at a time.")
    jobs_at_work: int
    jobs_in_line: int
    processes: int
    cores: int
    load: float = Field(description="The machine's load average over the last minute.")
    memory_free_mb: int
    disk_free_mb: int
    problems: list[str]


@router.get("/hosts", auth=ADMIN, response=Page[HostLoad])
def list_hosts(request: HttpRequest, paging: Query[Paging]) -> Page[HostLoad]:
    """The hosts, each with its load."""
    return paging.of(standings(), HostLoad.model_validate)


@router.post("/hosts/{key}/drain", auth=HOST, response=HostLoad)
def drain_host(request: HttpRequest, key: str) -> HostLoad:
    """Let a host's processes finish, and move its jobs to the others."""
    actions.set_draining(*granted(request), draining=True)
    return _load_of(key)


@router.post("/hosts/{key}/resume", auth=HOST, response=HostLoad)
def resume_host(request: HttpRequest, key: str) -> HostLoad:
    """Give a drained host work again."""
    actions.set_draining(*granted(request), draining=False)
    return _load_of(key)


@router.delete("/hosts/{key}", auth=HOST, response={204: None})
def forget_host(request: HttpRequest, key: str) -> None:
    """Take a lost host off the list."""
    actions.forget(*granted(request))


def _load_of(key: str) -> HostLoad:
    return HostLoad.model_validate(next(each for each in standings() if each.key == key))
