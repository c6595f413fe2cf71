"""A merged run's notes join the project's debt list."""

from django.utils import timezone

from trident.pipeline.models import Debt, Run, Thread
from trident.pipeline.panel.likeness import shared_words
from trident.pipeline.panel.places import NOTE

# Stricter than within a run: lines say nothing here, and a note that is taken for another leaves no words behind.
SAME_NOTE = 0.75


def debts_of(run: Run) -> list[Debt]:
    """To be saved with the merge. A note that the list has, even as dismissed, is only marked as seen again."""
    notes = list(run.threads.filter(version=run.version_id, kind=NOTE, state=Thread.State.OPEN))
    listed = list(run.project.debts.filter(file__in={note.file for note in notes})) if notes else []
    for note in notes:
        alike = (each for each in listed if each.file == note.file and shared_words(each.text, note.text) >= SAME_NOTE)
        if (debt := next(alike, None)) is None:
            listed.append(debt := Debt(project=run.project, file=note.file, text=note.text))
        debt.line, debt.noted, debt.runs = note.line, timezone.now(), sorted({*debt.runs, run.pk})
    return [debt for debt in listed if run.pk in debt.runs]
