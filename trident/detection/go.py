"""Go modules and workspaces."""

import re
import shlex

from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.shell import joined
from trident.detection.surroundings import adopt_first, source_of
from trident.detection.workflows import Job


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not (manifest := files.first("go.work", "go.mod")):
        return None
    used = [joined("", path) for path in re.findall(r"(?m)^[ \t]*(?:use[ \t]+)?(\.\S*)", files.text("go.work"))]
    modules = [folder for folder in used if joined(folder, "go.mod") in files] or [""]
    packages = shlex.join(f"./{joined(folder, '...')}" for folder in modules)
    found = Finding("Go", ["go mod download"])
    found.cite("setup", manifest)
    call = adopt_first(found, jobs, r"go test|gotestsum")
    tags = re.search(r" -tags[= ][\w,]+| -short\b", call.text) if call else None
    found.check("tests", f"go test{tags[0] if tags else ''} {packages}", call.source if call else manifest)
    if source := source_of(jobs, "go vet"):
        found.check("vet", f"go vet {packages}", source)
    found.test_one = found.suggested(files, "Go").replace("./...", packages)
    found.formats("gofmt -w", "go", manifest)
    return found
