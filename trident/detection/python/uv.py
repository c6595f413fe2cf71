"""Set-up for a project with a uv.lock."""

import re
import shlex

from trident.detection.files import Files, dig, table
from trident.detection.python.install import TOOLS, Install, tool, wanted


def install(files: Files, ci: str, python: str) -> Install:
    project, said = files.toml("pyproject.toml"), "\n".join(re.findall(r"(?m)^uv (?:sync|run) .*", ci))
    options = ["--frozen", *(["--all-packages"] if table(project, "tool", "uv", "workspace") else [])]
    declared = [dig(project, "project", "dependencies"), dig(project, "tool", "uv", "dev-dependencies")]
    kinds = {"extra": table(project, "project", "optional-dependencies"), "group": table(project, "dependency-groups")}
    for kind, offered in kinds.items():
        takes_all = f"--all-{kind}s" in said
        names = list(offered) if takes_all else wanted(offered, re.findall(rf"--{kind}[= ](\S+)", said))
        options += [f"--all-{kind}s"] if takes_all else [f"--{kind}={name}" for name in names]
        declared += [offered[name] for name in names]
    commands = [*tool(python, "uv"), f"{TOOLS}/bin/uv sync {shlex.join(options)}"]
    return Install(commands, ["uv.lock", "pyproject.toml"], declared, f"{TOOLS}/bin/uv pip install")
