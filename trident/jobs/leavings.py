"""The screenshots and reports that checks leave in a declared folder."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import filetype

from trident.jobs.models import Artifact, Attempt

MAX_FILES, MAX_FILE, MAX_TOTAL = 50, 10 * 2**20, 50 * 2**20
IMAGES = {"image/png", "image/jpeg", "image/gif", "image/webp"}


def gather(attempt: Attempt, tree: Path) -> tuple[list[Artifact], str]:
    """What fits the limits, and a note for the log if something did not. The room has ended, so nothing can change."""
    found = list(islice(_files(tree.resolve() / attempt.artifacts_folder), 1000))
    kept: list[Artifact] = []
    room = MAX_TOTAL
    for path in found:
        if len(kept) < MAX_FILES and (size := path.stat().st_size) <= min(MAX_FILE, room):
            content, room = path.read_bytes(), room - size
            name = os.fsencode(path.relative_to(tree.resolve() / attempt.artifacts_folder)).decode(errors="replace")
            name = re.sub(r"[\x00-\x1f\x7f]", "\ufffd", name)
            image_type = kind if (kind := filetype.guess_mime(content)) in IMAGES else ""
            kept.append(Artifact(attempt=attempt, name=name, size=size, image_type=image_type, content=content))
    left_out = len(found) - len(kept)
    return kept, f"\n[{left_out} artifacts left out: the limits are 50 files, 10 MB each, 50 MB in all]" * bool(
        left_out
    )


def _files(folder: Path) -> Iterator[Path]:
    """Never through a link, which could lead to any file on the host."""
    if Path(os.path.realpath(folder)) != folder:
        return
    for parent, folders, names in os.walk(folder):
        folders.sort()
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK))
