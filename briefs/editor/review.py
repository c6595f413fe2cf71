"""All that the editor says about a text: the linter's problems, the repository's, and overlap with other briefs."""

from collections.abc import Collection
from dataclasses import dataclass, field

from briefs.block import Report, check
from briefs.editor.form import Entry, Form, NoForm, form_of
from briefs.editor.neighbours import open_briefs
from briefs.editor.pins import Standing, standings
from briefs.editor.remarks import Remark, Repair, remark_on
from briefs.grounding import Citation, Repository
from briefs.overlap import overlaps
from trident.pipeline.contract import Contract
from trident.projects.models import Project

MAX_REMARKS, MAX_OVERLAPS = 30, 3


@dataclass(frozen=True)
class Cover:
    gap: Entry
    fixes: list[Entry]
    deferrals: list[Entry]

    @property
    def ok(self) -> bool:
        return bool(self.fixes) != bool(self.deferrals)


@dataclass
class Review:
    form: Form | None = None
    why_no_form: str = ""
    remarks: list[Remark] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    quotes: list[Standing] = field(default_factory=list)

    @property
    def errors(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.level == "error"]

    @property
    def warnings(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.level == "warning"]

    @property
    def passing(self) -> list[str]:
        """The checks that had something to look at, and found nothing wrong."""
        if not self.form:
            return []
        codes = {remark.code for remark in self.remarks}
        checks = {
            "parts": not codes & {"blank", "missing_part", "empty_part", "empty_item", "placeholder"},
            "quotes": self.quotes and "quote" not in codes,
            "citations": self.citations and all(each.found for each in self.citations),
            "links": self.form.gaps and self.form.fixes and not codes & {"unlinked_fix", "unknown_gap"},
        }
        return [name for name, passed in checks.items() if passed]

    @property
    def coverage(self) -> list[Cover]:
        form = self.form or Form()
        covers = {gap.id: Cover(gap, [], []) for gap in form.gaps}
        for item in form.fixes + form.out_of_scope:
            for cover in filter(None, map(covers.get, item.gaps)):
                (cover.fixes if item.id[0] == "F" else cover.deferrals).append(item)
        return list(covers.values())


def review(project: Project, text: str, intended: Collection[str], brief: int | None) -> Review:
    if not text.strip():
        return Review(Form(), remarks=[Remark("error", "blank", "The brief is empty")])
    report, found = check(text), Review()
    try:
        found.form = form_of(text, report)
    except NoForm as reason:
        found.why_no_form = str(reason)
    found.remarks = _linted(report, found.form)
    if len(report.briefs) == 1:
        if project.tip:
            _ground(found, project, report.briefs[0], text, intended)
        found.remarks += _overlapping(project, report.briefs[0], brief)
    return found


def _linted(report: Report, form: Form | None) -> list[Remark]:
    if (count := len(report.briefs)) > 1:
        detail = "A run takes one. Keep one here, or import the text from the list of briefs to get them all."
        return [Remark("error", "several_briefs", f"This text holds {count} briefs", detail)]
    problems = sorted(report.problems, key=lambda problem: problem.level)
    return [remark_on(problem, form) for problem in problems[:MAX_REMARKS]]


def _ground(found: Review, project: Project, contract: Contract, text: str, intended: Collection[str]) -> None:
    repository = Repository(project.mirror, project.tip)
    found.citations = repository.citations(contract.current)
    found.quotes = standings(repository, contract.spec)
    missing = [each for each in found.citations if not each.found and each.text not in intended]
    for each in missing[:MAX_REMARKS]:
        summary = f"CURRENT cites {each.text}, which is not on {project.base}"
        repairs = [Repair("Use", "cite", other, old=each.text, new=other) for other in each.suggestions]
        repairs.append(Repair("It is intended", "intend", text=each.text))
        line = _line_of(each.text, text)
        found.remarks.append(Remark("error", "citation", summary, each.message, "current", line, repairs))
    for index, quote in enumerate(found.quotes):
        if quote.state != "same":
            summary = f"“{quote.heading}” {'reads differently' if quote.current else 'is gone'} on {project.base}"
            pin = quote.current and quote.current.model_dump()
            repair = Repair("Quote it afresh" if pin else "Remove the quote", "requote", index=index, pin=pin)
            detail = f"SPEC quotes {quote.path} at {quote.pin.commit[:7]}."
            found.remarks.append(
                Remark("warning", "quote", summary, detail, "spec", _line_of(quote.pin.commit, text), [repair])
            )


def _line_of(words: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(words), 0)) + 1


def _overlapping(project: Project, contract: Contract, brief: int | None) -> list[Remark]:
    others = open_briefs(project, besides=brief)
    return [
        Remark("warning", "overlap", f"It overlaps “{dict(others)[pk].title[:80]}”", reason, other_brief=pk)
        for pk, reason in overlaps(contract, others)[:MAX_OVERLAPS]
    ]
