"""What the frame of every page needs. Nothing is read unless the frame is drawn."""

from functools import cache

from django.db.models import QuerySet
from django.http import HttpRequest

from reviewqueue.live.painter import Painter
from reviewqueue.viewers import viewer_of
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.projects.models import Project


def navigation(request: HttpRequest) -> dict[str, object]:
    user = getattr(request, "user", None)  # Missing if the request was refused before it was authenticated.
    if not isinstance(user, User):
        return {}
    return {"projects": cache(lambda: _projects(user)), "frame": cache(lambda: Painter().frame(viewer_of(user)))}


@prepared
def _projects(actor: User) -> QuerySet[Project]:
    return Project.objects.visible_to(actor)
