"""A problem as the editor shows it: its place, its words and the buttons that repair it."""

import json
import re
from dataclasses import dataclass, field

from briefs.block import Problem
from briefs.block.report import Level
from briefs.editor.form import Form


class Repair:
    """A button. `do` names a function in static/editor/repairs.js, which is given `facts`."""

    def __init__(self, label: str, do: str, code: str = "", **facts: object) -> None:
        self.label, self.code, self._order = label, code, {"do": do, **facts}

    @property
    def order(self) -> str:
        return json.dumps(self._order)


@dataclass(frozen=True)
class Remark:
    """`place` is an item's id or a part of the form, and `line` is the same place in the text."""

    level: Level
    code: str
    summary: str
    detail: str = ""
    place: str = ""
    line: int = 0
    repairs: list[Repair] = field(default_factory=list)
    other_brief: int | None = None


_FIRST_SENTENCE = re.compile(r'(.+?)(?: \(".*"\))?\.(?: (?=[A-Z])(.*)|$)', re.DOTALL)
_NOUNS = {"gaps": "gap", "fixes": "fix"}
_OFFERED_GAPS = 3


def remark_on(problem: Problem, form: Form | None) -> Remark:
    split = _FIRST_SENTENCE.fullmatch(problem.message)
    summary, detail = (split[1], split[2] or "") if split else (problem.message, "")
    place = problem.item or problem.part or ""
    repairs = _repairs(problem, form) if form else []
    if problem.code == "no_brief":
        repairs = [Repair("Draft it for me", "draft"), Repair("Use it as the SPEC", "wrap")]
    return Remark(problem.level, problem.code, summary, detail, place, problem.line, repairs)


def _repairs(problem: Problem, form: Form) -> list[Repair]:
    item, gap, part = problem.item, problem.gap, problem.part or ""
    match problem.code:
        case "missing_part" | "empty_part" if part == "out_of_scope":
            return [Repair("Nothing is out of scope", "reprint"), Repair("Add a deferral", "write", place=part)]
        case "missing_part" | "empty_part":
            label = f"Add a {_NOUNS[part]}" if part in _NOUNS else "Write it"
            return [Repair(label, "write", place=part), *([Repair("Quote a spec", "quote")] if part == "spec" else [])]
        case "empty_item":
            return [Repair("Fill it in", "write", place=item), Repair(f"Remove {item}", "remove", item=item)]
        case "placeholder":
            removal = [Repair(f"Remove {item}", "remove", item=item)] if item else []
            return [Repair("Replace it", "select", words=_quoted_in(problem)), *removal]
        case "uncovered_gap":
            likely = [fix.id for fix in form.fixes if not fix.gaps or len(form.fixes) == 1][:1]
            return [
                *(Repair(f"{fix} closes it", "link", item=fix, gap=gap) for fix in likely),
                Repair("Add a fix", "fix", gap=gap),
                Repair("Defer it", "defer", gap=gap),
            ]
        case "unknown_gap":
            return [
                *(Repair(f"Use {each}", "link", item=item, gap=each, instead=gap) for each in _uncovered(form)),
                Repair(f"Add {gap}", "gap", gap=gap),
                Repair("Remove the link", "unlink", item=item, gap=gap),
            ]
        case "fixed_and_deferred":
            return [
                Repair("Fix it now", "withdraw", part="out_of_scope", gap=gap),
                Repair("Defer it", "withdraw", part="fixes", gap=gap),
            ]
        case "unlinked_fix":
            links = (Repair(f"It closes {each}", "link", item=item, gap=each) for each in _uncovered(form))
            return [*links, Repair("Add its gap", "gap", item=item)]
        case "assumed_links":
            return [Repair("That is right", "reprint")]
        case "vague_fix":
            return [Repair("Reword it", "select", words=_quoted_in(problem))]
        case "no_title":
            return [Repair("Add a title", "write", place="title")]
        case "duplicate_id" | "repeated_label" | "control_character":
            return [Repair("Tidy the text", "reprint")]
    return []


def _quoted_in(problem: Problem) -> str:
    return problem.message.partition('"')[2].rpartition('"')[0].removesuffix("…")


def _uncovered(form: Form) -> list[str]:
    covered = {gap for item in form.fixes + form.out_of_scope for gap in item.gaps}
    return [gap.id for gap in form.gaps if gap.id not in covered][:_OFFERED_GAPS]
