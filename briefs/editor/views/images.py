from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from briefs.editor.images import attach
from briefs.editor.saving import remove_image, require_open
from briefs.editor.views.answers import refusing
from briefs.lookup import brief_for
from briefs.models import Brief
from trident.accounts.views import SignedIn
from trident.pipeline.models import Attachment


def attachment(request: SignedIn, pk: int) -> HttpResponse:
    image = get_object_or_404(Attachment.objects.visible_to(request.user), pk=pk)
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "private, no-cache"}
    return HttpResponse(bytes(image.content), content_type=image.media_type, headers=headers)


@require_POST
@refusing
def add(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk)
    require_open(request.user, brief)
    if not (upload := request.FILES.get("image")):
        raise ValidationError("No image was sent.")
    attach(brief, upload)
    return _images(request, brief)


@require_POST
@refusing
def remove(request: SignedIn, pk: int, image: int) -> HttpResponse:
    """The image itself stays, for the contracts and copies of the brief that share it."""
    brief = brief_for(request.user, pk)
    remove_image(request.user, brief, image)
    return _images(request, brief)


def _images(request: SignedIn, brief: Brief) -> HttpResponse:
    context = {"images": brief.attachments.defer("content"), "removable": True}
    return render(request, "briefs/editor/images.html", context)
