"""Files of briefs become drafts. Whatever does not come in is named, with the reason."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from django.db import transaction

from briefs.actions import title_of
from briefs.block import MAX_BYTES, MAX_FILE_BYTES
from briefs.block.limits import BRIEF_TOO_LARGE, FILE_TOO_LARGE, exceeds
from briefs.block.pieces import Piece, pieces
from briefs.library.models import Import
from briefs.models import Brief, Revision
from trident.accounts.models import User, digest
from trident.projects.models import Project, Role

MAX_BRIEFS = 2000

SAVE_AS_TEXT = "Save it as plain text or Markdown, in UTF-8."


@dataclass(frozen=True)
class Upload:
    name: str
    # None if it is over the limit, and so was not read.
    content: bytes | None


@dataclass
class Outcome:
    """A brief that came in, or else the refusal of a brief or a whole file."""

    file: str
    line: int | None = None
    title: str = ""
    errors: list[str] = field(default_factory=list)
    refusal: str = ""
    brief: int | None = None


class Refused(Exception):
    """Nothing of a file can come in."""


def import_files(actor: User, project: Project, uploads: Sequence[Upload], key: str) -> Import:
    """The same files under the same key come in once."""
    project.require(actor, Role.AUTHOR)
    key = digest(repr((actor.pk, project.pk, key, uploads)))
    outcomes: list[Outcome] = []
    drafts: list[tuple[Outcome, Brief]] = []
    for upload in uploads:
        try:
            found = list(_pieces_of(upload, room=MAX_BRIEFS - len(drafts)))
        except Refused as refusal:
            outcomes.append(Outcome(upload.name, refusal=str(refusal)))
            continue
        for piece in found:
            outcomes.append(outcome := _outcome(upload, piece))
            if not outcome.refusal:
                drafts.append((outcome, Brief(project=project, author=actor, text=piece.text, title=outcome.title)))
    # All parsing is done by now, so that no other writer waits for it.
    with transaction.atomic():
        if earlier := Import.objects.filter(key=key).first():
            return earlier
        Brief.objects.bulk_create(brief for _, brief in drafts)
        Revision.objects.bulk_create(
            Revision(brief=brief, text=brief.text, written_by=actor.username) for _, brief in drafts
        )
        for outcome, brief in drafts:
            outcome.brief = brief.pk
        return Import.objects.create(project=project, key=key, outcomes=[asdict(outcome) for outcome in outcomes])


def _pieces_of(upload: Upload, room: int) -> Iterator[Piece]:
    if upload.content is None or len(upload.content) > MAX_FILE_BYTES:
        raise Refused(FILE_TOO_LARGE)
    try:
        text = upload.content.decode()
    except UnicodeDecodeError:
        raise Refused(f"It is not UTF-8. {SAVE_AS_TEXT}") from None
    if "\0" in text:
        raise Refused(f"It holds a NUL character, as binary and UTF-16 files do. {SAVE_AS_TEXT}")
    count = 0
    for count, piece in enumerate(pieces(text), 1):
        if count > room:
            raise Refused(f"It takes this import over the limit of {MAX_BRIEFS:,} briefs. Import fewer at a time.")
        yield piece
    if not count:
        raise Refused("It is empty.")


def _outcome(upload: Upload, piece: Piece) -> Outcome:
    title = piece.report.briefs[0].title if piece.report.briefs else title_of(piece.text[:1000])
    if exceeds(piece.text, MAX_BYTES):
        return Outcome(upload.name, piece.line, title, refusal=BRIEF_TOO_LARGE)
    return Outcome(upload.name, piece.line, title, [problem.message for problem in piece.report.errors])
