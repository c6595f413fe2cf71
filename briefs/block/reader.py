"""Reads one brief's outline into a contract, and lints it on the way."""

import re

from briefs.block import items, links, lint, references, titles
from briefs.block.limits import MAX_ITEMS
from briefs.block.lines import joined, trimmed
from briefs.block.links import Numbered
from briefs.block.report import Findings, Part, quoted
from briefs.block.sections import PROSE, Outline, Section
from trident.pipeline.contract import Contract, Gap, Item

_NONE = re.compile(
    r"[(*_\"“`]{0,2}(?:none|nothing|n/?a|nil|no|not applicable|no (?:gaps|deferrals|items)|[-–—]+|なし|无)"
    r"(?> (?:is|else|deferred|excluded|out of scope|for now|so far|yet|here|at all|this time|identified))*+"
    r"[)*_\"”`.!。]{0,3}(?P<reason>(?:(?<=[.!])|[,;:]| [-–—(])\s?\S.*)?",
    re.IGNORECASE,
)


class Reader:
    def __init__(self, outline: Outline, findings: Findings) -> None:
        self.outline = outline
        self.findings = findings
        self.sections = {part: [s for s in outline.sections if s.label.part is part] for part in Part}

    def contract(self) -> Contract:
        self._check_labels()
        spec, current = map(self._prose, PROSE)
        fixes, deferrals = self._items(Part.FIXES), self._items(Part.OUT_OF_SCOPE)
        gaps = self._items(Part.GAP, links.highest_named(fixes + deferrals))
        everything = gaps + fixes + deferrals
        if len(everything) > MAX_ITEMS:
            message = f"The brief has {len(everything)} items, over the limit of {MAX_ITEMS}. Split it into several."
            self.findings.error("too_many_items", everything[MAX_ITEMS].line, message)
        else:
            links.link(gaps, fixes, deferrals, self.findings)
            lint.items(gaps, fixes, deferrals, self.findings)
        return Contract(
            title=self._title(fixes),
            spec=spec,
            current=current,
            gaps=tuple(Gap(id=gap.id, text=gap.text) for gap in gaps),
            fixes=tuple(Item(id=fix.id, text=fix.text, gaps=fix.gaps) for fix in fixes),
            out_of_scope=tuple(Item(id=item.id, text=item.text, gaps=item.gaps) for item in deferrals),
            background=self.outline.background,
        )

    def _check_labels(self) -> None:
        line = self.outline.sections[0].head.number
        for part, sections in self.sections.items():
            if not sections:
                lint.missing(part, line, self.findings)
                continue
            line = max(line.number for line in [sections[-1].head, *trimmed(sections[-1].body)])
            if len(sections) > 1 and not sections[1].label.detail:
                message = f"{part.label} is also on line {sections[0].head.number}. The two are read as one part."
                self.findings.warn("repeated_label", sections[1].head.number, message, part=part)

    def _title(self, fixes: list[Numbered]) -> str:
        if (line := self.outline.title) and (title := titles.text_of(line)):
            lint.placeholder(title, line.number, "The title", self.findings, part="title")
            return title
        title = next((titles.derived(fix.text) for fix in fixes if fix.text), "")
        message = f"There is no title, so it is {quoted(title)}, from the first fix." if title else "There is no title."
        self.findings.warn("no_title", self.outline.sections[0].head.number, message, part="title")
        return title

    def _prose(self, part: Part) -> str:
        texts = []
        for section in self.sections[part]:
            detail, head = section.label.detail, section.head
            body = section.body if head.text else trimmed(section.body)
            text = joined(trimmed([head.saying("…"), *body])[1:], head.text)
            line = body[0].number if body and not head.text else head.number
            if not lint.placeholder(text, line, part.label, self.findings, part=part) and "<" in detail:
                lint.placeholder(detail, head.number, part.label, self.findings, part=part)
            # In "SPEC docs/spec.md § 7.2" the citation is all there is; in "SPEC § 7.2 says:" the quote is missing.
            if detail and not text and section.label.phrase.endswith(detail):
                texts.append(detail)
            elif detail and not text:
                self.outline.keep([head.saying(section.label.phrase)])
            elif text:
                texts.append(text if not detail else f"{detail}: {text}" if head.text else f"{detail}:\n{text}")
        if self.sections[part] and not texts:
            lint.empty(part, self.sections[part][0].head.number, self.findings)
        return "\n\n".join(texts)

    def _items(self, part: Part, expected: int = 0) -> list[Numbered]:
        sections = self.sections[part]
        entries: list[items.Entry] = []
        answered = False
        for section in sections:
            listing = items.read(self._with_detail(section), expected if len(sections) == 1 else 0)
            for aside in listing.asides:
                self.outline.keep(aside)
            for line in listing.strays[:3]:
                message = f"{quoted(line.text)} is not in the list, so it is kept as background."
                self.findings.warn("not_an_item", line.number, message, part=part)
            answered |= section.head.text.strip() in ("-", "–", "—")
            for entry in listing.entries:
                none = _NONE.fullmatch(entry.head.strip()) if entry.own_id is None else None
                alone = len(listing.entries) == 1 or not entry.listed
                if none and alone and not references.is_named_in(entry.text):
                    answered = True
                    self.outline.keep([entry.line, *entry.body] if none["reason"] else entry.body)
                else:
                    entries.append(entry)
        if sections and not entries and not (answered and part is Part.OUT_OF_SCOPE):
            lint.empty(part, sections[0].head.number, self.findings)
        return links.numbered(entries, part, self.findings)

    def _with_detail(self, section: Section) -> Section:
        """The number in "Gap 2:" and the gap in "Fix (G2):" belong to the item; any other detail is background."""
        label, head = section.label, section.head
        own = re.fullmatch(r"(?:#?(\d{1,4}))? ?(\(?G\d.*)?", label.detail, re.IGNORECASE)
        if label.detail and own and head.text and label.phrase.strip("*_")[:1].isalpha():
            number = f"{label.part.name[0]}{own[1]}: " if own[1] else ""
            gaps = f"({own[2].strip('()')}) " if own[2] else ""
            return Section(label, head.saying(number + gaps + head.text.lstrip()), section.body, section.last)
        if label.detail:
            self.outline.keep([head.saying(label.phrase.strip("*_ "))])
        return section
