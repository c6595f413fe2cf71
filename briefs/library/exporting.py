"""Briefs as text that parses back to the same briefs."""

from collections.abc import Sequence
from unicodedata import category, normalize

from django.core.exceptions import ValidationError

from briefs.block import MAX_FILE_BYTES
from briefs.block.bundles import bundled
from briefs.block.limits import exceeds
from briefs.library.importing import MAX_BRIEFS
from briefs.models import Brief

# At four bytes a character, this stays within the 255 bytes that file systems allow a name.
MAX_NAME = 50

TOO_MANY = (
    f"An export holds at most {MAX_BRIEFS:,} briefs and {MAX_FILE_BYTES // 1024**2} MB, so that it can be imported. "
    "Narrow the list, and export it in parts."
)


def as_one_file(ids: Sequence[int]) -> str:
    """The oldest first, so that an import keeps the list's order."""
    if len(ids) > MAX_BRIEFS:
        raise ValidationError(TOO_MANY)
    texts, length = [], 0
    for text in Brief.objects.filter(pk__in=ids).order_by("changed", "pk").values_list("text", flat=True).iterator(50):
        texts.append(text)
        if (length := length + len(text)) > MAX_FILE_BYTES:
            raise ValidationError(TOO_MANY)
    if exceeds(whole := bundled(texts), MAX_FILE_BYTES):
        raise ValidationError(TOO_MANY)
    return whole


def file_name(prefix: str, words: str) -> str:
    """Only letters, their marks and digits stay. Django's slugify would drop the vowels of Hindi or Thai."""
    kept = "".join(each if category(each)[0] in "LMN" else " " for each in normalize("NFC", words[:200].lower()))
    return "-".join([prefix, *kept.strip()[:MAX_NAME].split()]) + ".md"
