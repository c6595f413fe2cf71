"""Node packages, with npm, pnpm or yarn."""

import re
import shlex
from dataclasses import dataclass

from trident.detection import workspaces
from trident.detection.files import Files, table, word
from trident.detection.finding import Finding, inside
from trident.detection.surroundings import adopt_first, source_of
from trident.detection.workflows import Job

LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "package-lock.json": "npm", "npm-shrinkwrap.json": "npm"}
PNPM_BY_LOCK = {"5": "7", "6": "8"}
# Scripts call their package manager by name, so it must be on PATH.
ON_PATH = 'PATH="$HOME/.local/bin:$PATH" '
RUNS = r"(npm|pnpm|yarn)( -\S+)*( run)? "
OTHER_CHECKS = ("lint", "typecheck", "type-check", "types", "check-types", "format:check")
DELEGATES = re.compile(r"\b(turbo|lerna|nx|workspaces?|wsrun)\b|pnpm.* (-r|--recursive|--filter|-F)\b| -ws\b")


@dataclass(frozen=True)
class Manager:
    name: str
    setup: list[str]
    source: str

    def run(self, script: str) -> str:
        return f"{'' if self.name == 'npm' else ON_PATH}{self.name} run {shlex.quote(script)}"


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if not (package := files.json("package.json")):
        return None
    manager, scripts = _manager(files, package), table(package, "scripts")
    # Without it, some runners watch for changes and never end.
    found = Finding("Node", list(manager.setup), variables={"CI": "true"})
    found.cite("setup", "package.json", manager.source)
    found.cite("variables", "package.json")
    adopt_first(found, jobs, rf"{RUNS}test")
    members, test = workspaces.members(files), _test_script(package)
    if members and (not test or DELEGATES.search(word(scripts, test))):
        found.components = {member.name: _component(files, found, manager, member) for member in members}
        found.cite("components", files.first("pnpm-workspace.yaml", "package.json"))
    if not any("checks" in each for each in found.components.values()):
        found.components = {}
        if test:
            found.check("tests", manager.run(test), "package.json")
    for name in OTHER_CHECKS:
        source = source_of(jobs, rf"{RUNS}{name}$")
        if source and name in scripts and not re.search("--(write|fix)", word(scripts, name)):
            found.check(name, manager.run(name), source)
    # Packages of one workspace usually import each other's built files.
    builds_first = source_of(jobs, rf"{RUNS}build$") or "build" in word(scripts, "pretest")
    if "build" in scripts and (
        any(member.depends_on for member in members) or (members and builds_first) or _builds_before_tests(jobs)
    ):
        found.setup.append(manager.run("build"))
    found.test_one = _test_one(files, found, manager, package)
    if "prettier" in table(package, "devDependencies") and "prettier" in str(scripts):
        found.format = _program(manager, "npx prettier --write --ignore-unknown {files}")
        found.cite("format", "package.json")
    return found


def _manager(files: Files, package: dict[str, object]) -> Manager:
    declared = re.match(r"(npm|pnpm|yarn)@(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)", word(package, "packageManager"))
    lock = files.first(*(path for path, name in LOCKS.items() if not declared or name == declared[1]))
    name = declared[1] if declared else LOCKS.get(lock, "pnpm" if "pnpm-workspace.yaml" in files else "npm")
    if name == "npm":
        return Manager(name, ["npm ci" if lock else "npm install --no-package-lock"], lock)
    if name == "pnpm":
        format = re.match(r"lockfileVersion: ['\"]?(\d+)", files.text(lock))
        program = f"pnpm@{declared[2] if declared else PNPM_BY_LOCK.get(format[1] if format else '', '10')}"
        option = "--frozen-lockfile" if lock else "--no-lockfile"
    elif not declared[2].startswith("1") if declared else "__metadata:" in files.text(lock) or ".yarnrc.yml" in files:
        program, option = (
            f"@yarnpkg/cli-dist@{declared[2] if declared else 4}",
            "--immutable" if lock else "--no-immutable",
        )
    else:
        program, option = f"yarn@{declared[2] if declared else 1}", "--frozen-lockfile" if lock else "--no-lockfile"
    return Manager(
        name, [f"npm install --global --prefix ~/.local {program}", f"{ON_PATH}{name} install {option}"], lock
    )


def _test_script(package: dict[str, object]) -> str:
    """`npm init` writes one that only fails, and some only watch."""
    for name in ("test", "test:ci", "test:unit", "test:run"):
        if (script := word(package, "scripts", name)).strip() and not re.search(
            r"no test specified|--watch(All)?( |$)", script
        ):
            return name
    return ""


def _builds_before_tests(jobs: list[Job]) -> bool:
    scripts = ("\n".join(call.text for call in job.calls) for job in jobs)
    return any(re.search(rf"(?ms)^{RUNS}build$.*^{RUNS}test", script) for script in scripts)


def _component(files: Files, found: Finding, manager: Manager, member: workspaces.Member) -> dict[str, object]:
    component: dict[str, object] = {"paths": [member.pattern]}
    if member.depends_on:
        component["depends_on"] = member.depends_on
    if test := _test_script(member.package):
        component["checks"] = {"tests": inside(member.folder, manager.run(test))}
        if test_one := _test_one(files, found, manager, member.package, member.folder):
            # The name is a path from the repository's root, and the runner starts in the package.
            component["test_one"] = inside(member.folder, test_one.replace("{test}", '"$OLDPWD"/{test}'))
    return component


def _test_one(files: Files, found: Finding, manager: Manager, package: dict[str, object], folder: str = "") -> str:
    script = word(package, "scripts", _test_script(package))
    if "node --test" in script:
        return "node --test {test}"
    runners = sorted(("Vitest", "Jest"), key=lambda runner: runner.lower() not in script)
    command = found.suggested(files, *runners, folder=folder)
    return _program(manager, command)


def _program(manager: Manager, command: str) -> str:
    """Later versions of yarn may keep no node_modules for npx to look in."""
    is_berry = manager.name == "yarn" and "cli-dist" in manager.setup[0]
    return command.replace("npx ", f"{ON_PATH}yarn run ", 1) if is_berry else command
