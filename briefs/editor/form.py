"""The Form view of a brief's text, and the text that a form prints."""

from typing import Annotated, Self

from pydantic import BaseModel, StringConstraints

from briefs.block import MAX_ITEMS, Report
from briefs.editor.pins import Pin, passages
from trident.pipeline.contract import Contract, Gap, Item

Id = Annotated[str, StringConstraints(pattern=r"^[GFO][0-9]{1,4}$")]


class Entry(BaseModel):
    id: Id
    text: str
    gaps: list[Id] = []


class Form(BaseModel):
    """Unlike a contract, any part of it may be empty or wrong."""

    title: str = ""
    spec: list[str | Pin] = []
    current: str = ""
    gaps: list[Entry] = []
    fixes: list[Entry] = []
    out_of_scope: list[Entry] = []
    background: str = ""

    @classmethod
    def of(cls, contract: Contract) -> Self:
        return cls.model_validate({**contract.model_dump(), "spec": list(passages(contract.spec))})

    def as_text(self) -> str:
        spec = (each.as_text() if isinstance(each, Pin) else each.strip("\n") for each in self.spec)
        contract = Contract(
            title=self.title,
            spec="\n\n".join(filter(str.strip, spec)),
            current=self.current.strip("\n"),
            gaps=tuple(Gap(id=gap.id, text=gap.text.strip("\n")) for gap in self.gaps),
            fixes=_items(self.fixes),
            out_of_scope=_items(self.out_of_scope),
            background=self.background.strip("\n"),
        )
        return "" if contract == _BLANK else contract.as_text().lstrip("\n")


class NoForm(ValueError):
    """Why a text cannot be shown as a form."""


_BLANK = Contract(title="", spec="", current="", gaps=(), fixes=(), out_of_scope=())


def form_of(text: str, report: Report) -> Form:
    if not text.strip():
        return Form()
    if not report.briefs:
        raise NoForm("The form needs the labels SPEC, CURRENT, GAP, FIXES and OUT OF SCOPE, and this text has none.")
    if len(report.briefs) > 1:
        raise NoForm(f"The form shows one brief, and this text holds {len(report.briefs)}.")
    codes = {problem.code for problem in report.problems}
    if "too_many_items" in codes:
        raise NoForm(f"The form shows at most {MAX_ITEMS} items.")
    form = Form.of(report.briefs[0])
    if "no_title" in codes:
        form.title = ""
    return form


def _items(entries: list[Entry]) -> tuple[Item, ...]:
    return tuple(Item(id=entry.id, text=entry.text.strip("\n"), gaps=tuple(entry.gaps)) for entry in entries)
