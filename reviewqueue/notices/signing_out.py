from typing import Any

from django.http import HttpRequest

from reviewqueue.notices.models import Destination, SignInCode
from trident.accounts.models import User

# The session remembers its device, so that signing out there ends its notices.
DEVICE = "notices.device"


def forget_device(request: HttpRequest, user: User | None, **_: Any) -> None:
    """Whoever uses this browser next gets neither the person's notices nor a code that is still on the screen."""
    if user is None:
        return
    SignInCode.objects.filter(user=user).delete()
    Destination.objects.filter(owner=user, pk=request.session.get(DEVICE, 0)).delete()
