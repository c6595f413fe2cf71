"""Go modules."""

from trident.detection.files import Files
from trident.detection.finding import Finding


def find(files: Files) -> Finding | None:
    if "go.mod" not in files:
        return None
    found = Finding("Go", ["go mod download"])
    found.cite("setup", "go.mod")
    found.check("tests", "go test ./...", "go.mod")
    return found
