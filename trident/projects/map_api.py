from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field

from trident.api.route import Answer, Bearer, granted
from trident.context.map import map_for
from trident.errors import Conflict
from trident.projects.lookup import project_for

router = Router(tags=["Projects"])


class MapQuery(Schema):
    task: Annotated[str, Field(min_length=1, max_length=4000)]
    tokens: Annotated[int, Field(ge=100, le=50_000)] = 2000


class MappedFile(Answer):
    path: str


class RepositoryMap(Answer):
    commit: str
    files: list[MappedFile]
    text: str
    whole: bool


@router.get("/projects/{name}/map", auth=Bearer(project_for), response=RepositoryMap)
def show_map(request: HttpRequest, name: str, query: Query[MapQuery]) -> RepositoryMap:
    """Rank the target branch's files for a task, and outline the best."""
    _, project = granted(request)
    if not project.tip:
        raise Conflict("Trident has not yet seen a commit in this repository.")
    found = map_for(project.mirror, project.tip, query.task, query.tokens)
    files = [MappedFile(path=path) for path in found.paths]
    return RepositoryMap(commit=found.commit, files=files, text=found.text, whole=found.whole)
