"""Labels go on and off singly, since setting an item's list would undo what people do meanwhile."""

from contextlib import suppress
from urllib.parse import quote

from trident.github.client import Client
from trident.github.errors import Missing, Rejected
from trident.github.intake.models import Intake
from trident.github.intake.threads import Thread

ALREADY_THERE = 422


def make_labels(client: Client, intake: Intake) -> None:
    """So that people can pick them. One that the repository already has stays as it is."""
    wanted = {getattr(intake, field): look for field, look in intake.LABELS.items()}
    if not intake.is_on or intake.labels_made == list(wanted):
        return
    present = {label["name"].casefold() for label in client.pages("labels")}
    for name, (colour, description) in wanted.items():
        try:
            if name.casefold() not in present:
                client.write("POST", "labels", {"name": name, "color": colour, "description": description})
        except Rejected as error:
            if error.status != ALREADY_THERE:
                raise
    type(intake)._default_manager.filter(pk=intake.pk).update(labels_made=list(wanted))


def add_label(thread: Thread, name: str) -> None:
    if not thread.has_label(name):
        thread.client.write("POST", f"{thread.path}/labels", {"labels": [name]})
        thread.item["labels"].append({"name": name})


def remove_label(thread: Thread, name: str) -> None:
    if thread.has_label(name):
        with suppress(Missing):
            thread.client.write("DELETE", f"{thread.path}/labels/{quote(name, safe='')}")
        thread.item["labels"][:] = [each for each in thread.item["labels"] if each["name"].lower() != name.lower()]
