"""The receipt as text that is published: Markdown, a pull request's description, and the squash commit's message."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.urls import reverse

from trident.pipeline.contract import Contract
from trident.pipeline.models import Run
from trident.pipeline.panel.places import place_of
from trident.pipeline.receipts.publishing import fit_to_publish
from trident.pipeline.receipts.receipt import receipt_of
from trident.pipeline.receipts.subjects import credit_of
from trident.web.address import link

Record = dict[str, Any]
Section = Callable[[Record], Iterator[str]]

PROOFS = {"proven": "proven", "not_proven": "not proven", "none": "no proof"}
DECIDED = {
    "approve": "approved the {kind}",
    "request_changes": "requested changes to the {kind}",
    "answer": "answered",
    "retry": "asked for a retry",
    "overrule": "overruled",
}

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")


def commit_message(run: Run) -> str:
    _, block = run.contract.as_text().split("\n", 1)
    trailers = "\n".join([f"Trident-Run: {run.pk}", f"Trident-Receipt: {_address(run)}", *credit_of(run)])
    message = f"{run.commit_subject or run.title}\n\n{block.strip()}\n\n{trailers}\n"
    return fit_to_publish(message, run.project)


def markdown_of(run: Run) -> str:
    record = receipt_of(run)
    sections = (_contract, _plan, _commits, _pull, _checks, _proofs, _flags, _reviews, _findings, _cost, _decisions)
    return _document(run, record, [f"# {plain(record['title'])}", _standing(record)], sections)


def description_of(run: Run, record: Record | None = None) -> str:
    """For a pull request. Mentions and closing keywords are left for the caller to defuse."""
    opening = [f"Built by Trident as [run {run.pk}]({_address(run)})."]
    return _document(run, record or receipt_of(run), opening, [_contract, _plan, _proofs, _flags])


def plain(text: str) -> str:
    """One line that Markdown shows as it was written. Only code spans keep their meaning."""
    pieces = _CODE_SPAN.split(" ".join(text.split()))
    line = "".join(f"`{piece}`" if place % 2 else _MARKUP.sub(r"\\\g<0>", piece) for place, piece in enumerate(pieces))
    return _LIST_NUMBER.sub(r"\1\\\2", line)


def code(text: str) -> str:
    text = " ".join(text.split())
    return f"{_ticks(text)} {text} {_ticks(text)}" if "`" in text else f"`{text}`"


def _ticks(text: str, least: int = 1) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _address(run: Run) -> str:
    return link(reverse("receipt", args=[run.pk]))


def _document(run: Run, record: Record, opening: list[str], sections: Sequence[Section]) -> str:
    parts = ["\n".join(section(record)) for section in sections]
    return fit_to_publish("\n\n".join([*opening, *filter(None, parts)]) + "\n", run.project)


def _standing(record: Record) -> str:
    run = f"Run {record['run']} of {plain(record['project'])}"
    if record["merge_commit"]:
        lost = " It merged after the backup that was restored, and the evidence here ends at that backup."
        merged = f"{run}, merged into {code(record['target'])} as {record['merge_commit']}."
        return merged + (lost if record.get("merged_after_backup") else "")
    return f"{run}, not merged. This is the evidence so far."


def _contract(record: Record) -> Iterator[str]:
    text = Contract.model_validate(record["contract"]).as_text()
    fence = _ticks(text, 3)
    yield f"## Contract\n\n{fence}text\n{text}{fence}"


def _plan(record: Record) -> Iterator[str]:
    if plan := record["plan"]:
        yield f"## Plan\n\n{plain(plan['summary'])}\n"
        for number, step in enumerate(plan["steps"], 1):
            serves = ", ".join([*step["fixes"], *map(code, step["files"])])
            yield f"{number}. {plain(step['text'])}" + (f" ({serves})" if serves else "")


def _commits(record: Record) -> Iterator[str]:
    if record["commits"]:
        yield f"## Commits\n\nOn top of {record['start']}:\n"
        for each in record["commits"]:
            yield f"- {each['commit']} {plain(each['subject'])} ({plain(each['author'])})"


def _pull(record: Record) -> Iterator[str]:
    if pull := record["pull_request"]:
        yield f"## Pull request\n\n- [Number {pull['number']}]({pull['url']}), {pull['state']}. CI: **{pull['ci']}**."
        yield from (f"- {plain(note)}" for note in pull["notes"])


def _checks(record: Record) -> Iterator[str]:
    yield "## Checks\n"
    for check in record["checks"]:
        outcome = "passed on its second try" if check["second_try"] else "passed" if check["passed"] else "failed"
        yield f"- {plain(check['name'])}: **{outcome}**, {code(check['command'])}"
    if not record["checks"]:
        yield "No check has run on this commit."


def _proofs(record: Record) -> Iterator[str]:
    yield "## Proofs\n"
    for fix in record["fixes"]:
        yield f"- {fix['id']}, **{PROOFS[fix['proof']]}**: {plain(fix['text'])}"
        weak = fix["weak"] and "Weaker evidence: before the change, it failed only for a missing name or file."
        notes = [fix["test"] and code(fix["test"]), fix["reason"] and plain(fix["reason"]), weak]
        yield from (f"  - {note}" for note in notes if note)


def _flags(record: Record) -> Iterator[str]:
    yield "## Flags\n"
    for flag in record["flags"]:
        yield f"- {plain(flag['text'])} {', '.join(map(code, flag['paths']))}".rstrip()
    if not record["flags"]:
        yield "None raised."


def _reviews(record: Record) -> Iterator[str]:
    yield "## Reviews\n"
    for review in record["reviews"]:
        who = plain(", ".join(filter(None, [review["vendor"], review["model"]])))
        verdict = "approves" if review["passed"] else "wants a change"
        yield f"- {plain(review['reviewer'])} ({who}) **{verdict}**. {plain(review['summary'])}".rstrip()
        beyond = [review[about] | {"id": about.title()} for about in ("scope", "tests") if review[about]]
        for ruling in [*review["fixes"], *beyond]:
            yield f"  - {ruling['id']} {'met' if ruling['met'] else '**not met**'}: {plain(ruling['evidence'])}"
    if not record["reviews"]:
        yield "This commit has not been reviewed."


def _findings(record: Record) -> Iterator[str]:
    if record["findings"]:
        yield "## Findings\n"
    for finding in record["findings"]:
        place = finding["file"] and f" at {code(place_of(finding['file'], finding['line']))}"
        vendors = f", found by {plain(' and '.join(finding['vendors']))}"
        yield f"- {finding['id']}, **{finding['state']}**: {finding['about'] or finding['kind']}{place}{vendors}"
        for said in finding["history"]:
            yield f"  - Round {said['round']}, {plain(said['by'])}, {said['stance']}. {plain(said['text'])}".rstrip()


def _cost(record: Record) -> Iterator[str]:
    cost = record["cost"]
    yield "## Cost\n"
    yield f"- Rounds: {record['rounds']}"
    yield f"- Agent calls: {cost['calls']}, of which {cost['unpriced_calls']} reported no cost"
    yield f"- Tokens: {cost['input_tokens']:,} in, {cost['output_tokens']:,} out, {cost['cached_tokens']:,} cached"
    if cost["usd"] is not None:
        yield f"- Reported cost: ${cost['usd']:.2f}"


def _decisions(record: Record) -> Iterator[str]:
    if record["decisions"]:
        yield "## Decisions\n"
    for each in record["decisions"]:
        who = " and ".join(map(plain, [*each["also_by"], each["by"]]))
        who = f"The automatic gate set by {who}" if each["automatic"] else who
        did = DECIDED.get(each["action"], each["action"]).format(
            kind="amendment" if each["amendment"] else each["kind"]
        )
        did += "".join(f" {finding['id']}" for finding in each["overruled"])
        message = each["message"] and f": “{plain(each['message'])}”"
        yield f"- {each['at'][:10]} {each['at'][11:16]} UTC, {who} {did}{message}"
