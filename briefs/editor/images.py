"""Screenshots, which go with a brief to the agents."""

import filetype
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from briefs.models import Brief
from trident.agents.text import storable
from trident.errors import TooLarge

MAX_IMAGE_BYTES, MAX_IMAGES = 10 * 1024**2, 10
MEDIA_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")

IMAGE_TOO_LARGE = f"An image may be at most {MAX_IMAGE_BYTES // 1024**2} MB. Crop it, or save it as a JPEG."


def attach(brief: Brief, upload: "UploadedFile[bytes]") -> None:
    content, name = upload.read(MAX_IMAGE_BYTES + 1), storable(upload.name or "image")[:200]
    if len(content) > MAX_IMAGE_BYTES:
        raise TooLarge(IMAGE_TOO_LARGE)
    if (media_type := filetype.guess_mime(content)) not in MEDIA_TYPES:
        raise ValidationError(f"{name} is not a PNG, JPEG, GIF or WebP image.")
    with transaction.atomic():
        if brief.attachments.count() >= MAX_IMAGES:
            raise ValidationError(f"A brief holds at most {MAX_IMAGES} images. Remove one first.")
        brief.attachments.create(project=brief.project, name=name, media_type=media_type, content=content)


def copy_images(brief: Brief) -> None:
    """Into the project that the brief has moved to, whose members may not see the other."""
    for image in brief.attachments.exclude(project=brief.project):
        brief.attachments.remove(image)
        brief.attachments.create(
            project=brief.project, name=image.name, media_type=image.media_type, content=image.content
        )
