"""Makefiles: what their targets run, and the checks of a project that has nothing else."""

import re

from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.shell import Call, calls_in

NAMES = ("GNUmakefile", "makefile", "Makefile")
RULE = re.compile(r"^([\w./ -]+)::?(?![:=])([^#;\n]*)(?:;(.*)|.*)((?:\n(?:\t.*|#.*|$))*)", re.MULTILINE)
VARIABLE = re.compile(r"^(\w+)[ \t]*[:?]*=(.*)", re.MULTILINE)
REFERENCE = re.compile(r"\$[({](\w+)[)}]")


class Makefile:
    def __init__(self, files: Files) -> None:
        self.path = files.first(*NAMES)
        content = files.text(self.path).replace("\\\n", " ")
        self.variables = {name: value.strip() for name, value in VARIABLE.findall(content)}
        self.rules = {
            target: (needs.split(), f"{inline}\n{recipe}")
            for targets, needs, inline, recipe in RULE.findall(content)
            for target in targets.split()
        }

    def calls(self, target: str, env: dict[str, str]) -> list[Call]:
        """Its recipe, after those of the targets that it names directly."""
        targets = [*self.rules[target][0], target] if target in self.rules else []
        script = "\n".join(self.rules[each][1] for each in targets if each in self.rules)
        script = REFERENCE.sub(lambda match: self.variables.get(match[1], match[0]), script)
        return calls_in(re.sub(r"(?m)^[ \t]*[@+-]+", "", script), self.path, env)


def find(files: Files) -> Finding | None:
    makefile = Makefile(files)
    if not (target := next((name for name in ("test", "tests", "check") if name in makefile.rules), None)):
        return None
    found = Finding("Make")
    found.check("tests", f"make {target}", makefile.path)
    return found
