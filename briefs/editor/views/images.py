from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from trident.accounts.views import SignedIn
from trident.pipeline.models import Attachment


def attachment(request: SignedIn, pk: int) -> HttpResponse:
    image = get_object_or_404(Attachment.objects.visible_to(request.user), pk=pk)
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "private, no-cache"}
    return HttpResponse(bytes(image.content), content_type=image.media_type, headers=headers)
