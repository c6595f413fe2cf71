"""Cargo packages and workspaces."""

from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.surroundings import adopt_first, source_of
from trident.detection.workflows import Job


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not {"package", "workspace"} & set(files.toml("Cargo.toml")):
        return None
    found = Finding("Rust", ["cargo fetch"])
    found.cite("setup", "Cargo.toml")
    call = adopt_first(found, jobs, r"cargo (\+\S+ )?(test|nextest)")
    # CI often denies warnings for one compiler, and the host's may be another.
    found.variables.pop("RUSTFLAGS", None)
    features = " --all-features" if call and "--all-features" in call.argv else ""
    found.check("tests", f"cargo test --workspace{features}", call.source if call else "Cargo.toml")
    found.test_one = found.suggested(files, "Cargo").replace("--workspace", f"--workspace{features}")
    if source := source_of(jobs, "cargo fmt"):
        found.check("format", "cargo fmt --all --check", source)
        found.format = "cargo fmt --all"
        found.cite("format", source)
    return found
