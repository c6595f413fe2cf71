"""Findings across rounds. A reviewer may name the one it means; otherwise its place and words tell."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from django.db.models import QuerySet

from trident.agents.schemas import Answer
from trident.database.statements import prepared
from trident.pipeline.models import Run, Thread
from trident.pipeline.models.reviews import Stance
from trident.pipeline.panel.likeness import likeness
from trident.pipeline.panel.merging import Merged, Opinion, merged
from trident.pipeline.panel.places import Sighting

FORGE = "Forge"


def threads_of(run: Run) -> list[Thread]:
    """A new version of the contract voids the reviews, and their findings with them."""
    return _threads(run)


@prepared
def _threads(run: Run) -> QuerySet[Thread]:
    return Thread.objects.filter(run=run.pk, version=run.version_id)


def after_review(run: Run, opinions: Sequence[Opinion], sightings: Sequence[Sighting]) -> list[Thread]:
    """The run's threads, old and new, as this review leaves them. They are not yet saved."""
    everything = list(run.threads.all())
    threads = [thread for thread in everything if thread.version_id == run.version_id]
    numbers, seen = count(len(everything) + 1), defaultdict[int, list[Sighting]](list)
    for group, thread in _matched(merged(sightings), threads):
        if thread is None:
            thread = Thread(run=run, version_id=run.version_id, number=next(numbers), about=group.lead.about)
            threads.append(thread)
        seen[thread.number] += group.sightings
    for thread in threads:
        if its := seen.get(thread.number):
            _report(run, thread, its)
            if thread.stands:
                _hear_the_others(run, thread, [each for each in opinions if not _is_among(each, its)])
        elif thread.state == Thread.State.OPEN:
            cleared = [(each, why) for each in opinions if (why := _clears(each, thread)) is not None]
            for opinion, why in cleared:
                thread.hear(run, opinion.reviewer, Stance.CLEARED, why, vendor=opinion.vendor)
            # A blocker lasts while someone raises it. A note is not repeated, so it lasts until someone clears it.
            if thread.blocks or cleared:
                thread.state = Thread.State.SETTLED
    return threads


def raised_by(run: Run, reviewer: str, threads: Sequence[Thread]) -> list[str]:
    """The ids of those that a reviewer has raised in this turn."""
    return [
        thread.label
        for thread in threads
        if any((each["by"], each["turn"]) == (reviewer, run.turn) for each in thread.said(Stance.RAISED))
    ]


def after_answers(run: Run, answers: Sequence[Answer]) -> list[Thread]:
    """The threads that Forge has answered. Its word closes none of them."""
    by_id = {answer.finding: answer for answer in answers}
    answered = [thread for thread in threads_of(run) if thread.stands and thread.label in by_id] if answers else []
    for thread in answered:
        answer = by_id[thread.label]
        thread.hear(run, FORGE, Stance(answer.answer), answer.reason)
    return answered


def _matched(groups: list[Merged], threads: list[Thread]) -> list[tuple[Merged, Thread | None]]:
    by_name = {thread.label: thread for thread in threads}
    by_ruling = {thread.about: thread for thread in threads if thread.about}
    found: dict[int, Thread] = {}
    for place, group in enumerate(groups):
        for each in group.sightings:
            if named := by_ruling.get(each.about) or by_name.get(each.repeats):
                found.setdefault(place, named)
    guesses = [
        (fit, thread.stands, -place, thread.number)
        for place, group in enumerate(groups)
        for thread in threads
        if not (thread.about or group.lead.about) and (fit := max(likeness(each, thread) for each in group.sightings))
    ]
    for *_, place, number in sorted(guesses, reverse=True):
        if -place not in found and by_name[f"R{number}"] not in found.values():
            found[-place] = by_name[f"R{number}"]
    return [(group, found.get(place)) for place, group in enumerate(groups)]


def _report(run: Run, thread: Thread, sightings: list[Sighting]) -> None:
    lead = Merged(sightings).lead
    # A person overruled the words that they were shown, and no others.
    shown = {(each["kind"], thread.file, each["text"]) for each in thread.said(Stance.RAISED)}
    objections = {(each.kind, each.file, each.text) for each in sightings if each.blocks}
    if thread.state != Thread.State.OVERRULED or not objections <= shown:
        thread.state, thread.commit, thread.kind, thread.text = Thread.State.OPEN, run.head, lead.kind, lead.text
        thread.file, thread.line, thread.miscited = lead.file, lead.line, lead.miscited
    for each in sightings:
        stance = Stance.RAISED if each.blocks else Stance.NOTED
        thread.hear(run, each.reviewer, stance, each.text, vendor=each.vendor, kind=each.kind)


def _hear_the_others(run: Run, thread: Thread, others: list[Opinion]) -> None:
    """A specialist's silence on another subject is no opinion."""
    for opinion in others:
        if (why := _clears(opinion, thread)) is not None:
            thread.hear(run, opinion.reviewer, Stance.CLEARED, why, vendor=opinion.vendor)
        elif opinion.result.passed and not opinion.specialist:
            thread.hear(run, opinion.reviewer, Stance.PASSED, opinion.result.summary, vendor=opinion.vendor)


def _is_among(opinion: Opinion, sightings: list[Sighting]) -> bool:
    return any(each.reviewer == opinion.reviewer for each in sightings)


def _clears(opinion: Opinion, thread: Thread) -> str | None:
    """The reviewer's evidence that the finding does not stand."""
    said = {each.finding: each.evidence for each in opinion.result.settled}
    ruling = None if opinion.specialist else opinion.result.rulings.get(thread.about)
    return said.get(thread.label, ruling.evidence if ruling and ruling.met else None)
