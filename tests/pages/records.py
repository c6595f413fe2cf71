"""Rows as the engine leaves them, and forms as a browser sends them, for the tests of views."""

import re
from contextlib import suppress
from html.parser import HTMLParser

from trident.jobs import waiting
from trident.jobs.models import Attempt, Checkout
from trident.pipeline.models import Plan

MARKUP = "<script>alert(1)</script>"


def at(card):
    return f"/decisions/{card.pk}"


def attempt(run, role="build", **fields):
    checkout = Checkout.objects.create(project=run.project, lane="forge")
    agent = {"agent_kind": "" if role in ("setup", "check") else "command", "name": "forge"}
    usual = {
        "key": f"key-{checkout.pk}",
        "round": run.round,
        "turn": run.turn,
        "state": Attempt.State.DONE,
        "exit_code": 0,
    }
    return run.attempts.create(role=role, checkout=checkout, **agent | usual | fields)


def ask(run, kind, **subject):
    with suppress(waiting.NotYet):
        waiting.ask(run, kind, subject)
    return run.decisions.last()


def planned(run, proposal=None, **body):
    body = {"summary": "The plan.", "steps": [{"text": "Do it.", "fixes": ["F1"], "files": ["work.txt"]}]} | body
    plan = Plan.objects.create(**run.evidence(attempt(run, "plan", result=body), ""), body=body, proposal=proposal)
    if questions := body.get("questions"):
        return ask(run, "question", plan=plan.pk, questions=questions)
    return ask(run, "plan", plan=plan.pk, contract=run.version_id)


def built(run, repo, files):
    """Gives the run a head with these files."""
    run.start = run.start or repo.tip()
    repo.commit(files)
    run.head = run.project.remote.tips("main")["main"]
    run.save()


class Form(HTMLParser):
    """The values that a page's fields hold."""

    def __init__(self, response):
        super().__init__()
        self.values, self._text, self._select = {}, None, None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        if tag == "textarea":
            self._text = said["name"]
        elif tag == "select":
            self._select = said["name"]
        elif tag == "option" and ("selected" in said or self._select not in self.values):
            self.values[self._select] = said["value"]
        elif tag == "input" and said["type"] not in ("checkbox", "radio"):
            self.values[said["name"]] = said.get("value", "")
        elif tag == "input" and "checked" in said:
            self.values.setdefault(said["name"], []).append(said["value"])

    def handle_data(self, data):
        if self._text:
            self.values[self._text], self._text = re.sub(r"\r?\n", "\r\n", data.removeprefix("\n")), None


def fields(response):
    return Form(response).values


def submit(client, path, **changes):
    return client.post(path, fields(client.get(path)) | changes)
