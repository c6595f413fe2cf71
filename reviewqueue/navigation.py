"""What the frame of every page needs."""

from django.http import HttpRequest

from trident.accounts.models import User
from trident.projects.models import Project


def navigation(request: HttpRequest) -> dict[str, object]:
    user = getattr(request, "user", None)  # Missing if the request was refused before it was authenticated.
    return {"projects": Project.objects.visible_to(user)} if isinstance(user, User) else {}
