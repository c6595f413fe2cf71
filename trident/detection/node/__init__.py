"""Node packages and workspaces."""

import re

from trident.detection.files import Files, table, word
from trident.detection.finding import Finding, inside
from trident.detection.node import workspaces
from trident.detection.node.managers import Manager, manager_of
from trident.detection.node.workspaces import Member
from trident.detection.shell import calls_in
from trident.detection.surroundings import adopt_first, source_of
from trident.detection.workflows import Job

RUNS = r"(npm|pnpm|yarn)( -\S+)*( run)? "
TEST_SCRIPTS = ("test", "test:ci", "test:unit", "test:run")
# `npm init` writes a script that only fails.
NEVER_PASSES = re.compile(r"no test specified|--watch(All)?( |$)")
OTHER_CHECKS = ("lint", "typecheck", "type-check", "types", "check-types", "format:check")
RUNS_EVERY_PACKAGE = re.compile(
    r"(turbo|lerna|nx) |yarn workspaces |npm.* (--workspaces|-ws)\b|pnpm.* (-r|--recursive|--filter|-F)\b"
)


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not (package := files.json("package.json")):
        return None
    manager, scripts, members = manager_of(files), table(package, "scripts"), workspaces.members(files)
    found = Finding("Node", list(manager.setup))
    found.cite("setup", "package.json", manager.lock)
    if "build" in scripts and _tests_need_a_build(members, jobs):
        found.setup.append(manager.run("build"))
    adopt_first(found, jobs, rf"{RUNS}test")
    if _only_delegates(package) and any(_test_script(member.package) for member in members):
        found.components = {member.name: _component(files, found, manager, member) for member in members}
        found.cite("components", files.first("pnpm-workspace.yaml", "package.json"))
    elif test := _test_script(package):
        found.check("tests", manager.run(test), "package.json")
    for name in OTHER_CHECKS:
        source = source_of(jobs, rf"{RUNS}{name}$")
        if source and name in scripts and not re.search("--(write|fix)", word(scripts, name)):
            found.check(name, manager.run(name), source)
    found.test_one = _test_one(files, found, manager, package)
    if "prettier" in table(package, "devDependencies") and "prettier" in str(scripts):
        found.format = f"{manager.starter} prettier --write --ignore-unknown {{files}}"
        found.cite("format", "package.json")
    return found


def _test_script(package: dict[str, object]) -> str:
    scripts = {name: word(package, "scripts", name).strip() for name in TEST_SCRIPTS}
    return next((name for name, script in scripts.items() if script and not NEVER_PASSES.search(script)), "")


def _only_delegates(root: dict[str, object]) -> bool:
    """Components stand in for the root's test script, so it must do nothing of its own."""
    calls = calls_in(word(root, "scripts", _test_script(root)), "package.json")
    return all(RUNS_EVERY_PACKAGE.match(call.text) and "test" in call.argv for call in calls)


def _tests_need_a_build(members: list[Member], jobs: list[Job]) -> bool:
    """Packages of one workspace usually import each other's built files."""
    scripts = ("\n".join(call.text for call in job.calls) for job in jobs)
    builds_first = any(re.search(rf"(?ms)^{RUNS}build$.*^{RUNS}test", script) for script in scripts)
    return builds_first or any(member.depends_on for member in members)


def _component(files: Files, found: Finding, manager: Manager, member: Member) -> dict[str, object]:
    component: dict[str, object] = {"paths": [member.pattern]}
    if member.depends_on:
        component["depends_on"] = member.depends_on
    if test := _test_script(member.package):
        component["checks"] = {"tests": inside(member.folder, manager.run(test))}
        if test_one := _test_one(files, found, manager, member.package, member.folder):
            component["test_one"] = inside(member.folder, test_one)
    return component


def _test_one(files: Files, found: Finding, manager: Manager, package: dict[str, object], folder: str = "") -> str:
    script = word(package, "scripts", _test_script(package))
    if "node --test" in script:
        return "node --test {test}"
    runners = sorted(("Vitest", "Jest"), key=lambda runner: runner.lower() not in script)
    return found.suggested(files, *runners, folder=folder).replace("npx", manager.starter, 1)
