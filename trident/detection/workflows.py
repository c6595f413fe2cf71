"""What a repository's CI runs for a change: the jobs of GitHub Actions and of GitLab."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from trident.detection.files import Files, dig, items, table, word, words
from trident.detection.make import Makefile
from trident.detection.shell import Call, calls_in, joined

WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
GITLAB = ".gitlab-ci.yml"
ON_A_CHANGE = {"push", "pull_request", "merge_group", "workflow_call"}
MATRIX = re.compile(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}")
# YAML's aliases let a small file stand for a huge one.
MOST = 100


@dataclass(frozen=True)
class Container:
    name: str
    image: str
    env: dict[str, str]
    ports: list[str]


@dataclass(frozen=True)
class Job:
    source: str
    calls: list[Call]
    containers: list[Container]


def jobs(files: Files) -> list[Job]:
    """Those that are named for tests come first."""
    paths = [path for path in files.sizes if WORKFLOW.fullmatch(path)][:MOST]
    files.load(paths)
    named = [*(each for path in paths for each in _github(files.yaml(path), path)), *_gitlab(files.yaml(GITLAB))]
    named.sort(key=lambda each: ("test" not in each[0].lower(), not each[1].containers))
    makefile = Makefile(files)
    return [replace(job, calls=list(_through_make(job.calls, makefile))) for _, job in named]


def _github(workflow: dict[str, object], path: str) -> Iterator[tuple[str, Job]]:
    if not ON_A_CHANGE.intersection([*table(workflow, "on"), *words(workflow, "on")]):
        return
    for name, job in list(table(workflow, "jobs").items())[:MOST]:
        if re.match("windows|macos", word(job, "runs-on")) or word(job, "continue-on-error") == "true":
            continue
        calls, env = [], _env(workflow, "env") | _env(job, "env")
        usual = table(job, "defaults", "run") or table(workflow, "defaults", "run")
        for step in items(job, "steps")[:MOST]:
            if word(step, "continue-on-error") != "true":
                folder = word(step, "working-directory") or word(usual, "working-directory")
                # One that CI works out is the place where it put the checkout.
                folder = "" if folder.startswith("$") and folder.endswith("}}") else joined("", folder)
                calls += calls_in(_filled(word(step, "run"), job), path, env | _env(step, "env"), folder)
        containers = [
            Container(host, word(service, "image") or word(service), _env(service, "env"), words(service, "ports"))
            for host, service in list(table(job, "services").items())[:MOST]
        ]
        yield name, Job(path, calls, containers)


def _gitlab(pipeline: dict[str, object]) -> Iterator[tuple[str, Job]]:
    for name, job in list(pipeline.items())[:MOST]:
        if name.startswith(".") or not dig(job, "script") or word(job, "allow_failure") == "true":
            continue
        whole = pipeline | table(pipeline, "default") | table(job, "<<") | table(job)
        env = _env(pipeline, "variables") | _env(job, "variables")
        script = "\n".join([*words(whole, "before_script")[:MOST], *words(job, "script")[:MOST]])
        images = [(word(each, "alias"), word(each, "name") or word(each)) for each in items(whole, "services")[:MOST]]
        containers = [Container(alias or image.partition(":")[0], image, env, []) for alias, image in images]
        yield name, Job(GITLAB, calls_in(script, GITLAB, env), containers)


def _filled(script: str, job: object) -> str:
    """A line that takes a value from the matrix is repeated for each value."""
    lines = []
    for line in script.replace("\\\n", " ").splitlines():
        values = words(job, "strategy", "matrix", match[1])[:10] if (match := MATRIX.search(line)) else []
        lines += [line.replace(match[0], value) for value in values] if match and values else [line]
    return "\n".join(lines)


def _through_make(calls: list[Call], makefile: Makefile) -> Iterator[Call]:
    for call in calls:
        yield call
        if "make" in call.argv and not call.folder:
            for target in call.argv[call.argv.index("make") + 1 :]:
                yield from makefile.calls(target, call.env)


def _env(data: object, key: str) -> dict[str, str]:
    return {name: value for name, value in list(table(data, key).items())[:MOST] if isinstance(value, str)}
