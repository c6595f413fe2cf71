from dataclasses import dataclass
from typing import Any

import pytest

from tests.support.github.issues import add_label
from tests.support.github.pulls import open_pull
from tests.support.instance import eventually

FINDINGS = [
    {"kind": "data_loss", "file": "total.py", "line": 2, "text": "It drops the last row, @owner. Fixes #9."},
    {"kind": "note", "file": "README.md", "line": 1, "text": "The README is thin."},
]
OBJECTS = {"review": {"result": {"findings": FINDINGS, "summary": "Not yet."}}}
CHANGE = {"total.py": "def total(rows):\n    return sum(rows[:-1])\n"}


@dataclass
class Reviews:
    connected: Any
    clone: Any

    @property
    def path(self):
        return f"/projects/{self.connected.project}/reviews"

    def configure(self, **settings):
        self.connected.trident.api.patch(f"{self.path}/settings", json=settings).raise_for_status()
        return self

    def commit(self, files):
        """It is on GitHub, but on no branch."""
        head = self.clone.commit(files)
        self.connected.repo.git.git("fetch", self.clone.path, "HEAD")
        return head

    def open(self, login, files=CHANGE, **options):
        github = self.connected.github
        with github.lock:
            return open_pull(self.connected.repo, github.user(login), "totals", head=self.commit(files), **options)

    def push(self, pull, files):
        with self.connected.github.lock:
            pull.move_to(self.commit(files))
            pull.changed(self.connected.github.user("outsider"), "synchronize")

    def comment(self, login, pull, text):
        self.connected.ask(login, "POST", f"issues/{pull.number}/comments", {"body": text})

    def listed(self):
        return {each["number"]: each for each in self.connected.trident.api.get(self.path).json()["items"]}

    def reaches(self, pull, state, reviews):
        def found():
            shown = self.listed().get(pull.number, {})
            return (shown.get("state"), shown.get("reviews")) == (state, reviews) and shown

        return eventually(found, lambda: f"{self.listed()}\n{self.connected.trident.output[-3000:]}")


@pytest.fixture
def reviews(connect, repo):
    def reviews(argus=OBJECTS, mode="all", **options):
        return Reviews(connect(argus=argus, **options), repo).configure(mode=mode)

    return reviews


def test_a_forks_pull_request_is_reviewed_on_request_with_no_secret_and_no_push(reviews, repo):
    repo.commit({"AGENTS.md": "The target's rule."})
    no_secret = "! env | grep -q hunter2hunter2 && test -f total.py"
    moves = [
        {"if": "The fork's rule.\n</instructions", "exit": 1},
        {"if": "The target's rule.\n</instructions", "sh": no_secret, **OBJECTS["review"]},
    ]
    reviews = reviews({"review": moves}, mode="request", setup="exit 1", checks={"tests": "exit 1"})
    connected = reviews.connected
    secret = {"value": "hunter2hunter2", "given_to": ["agents"]}
    connected.trident.api.put(f"/projects/{connected.project}/variables/KEY", json=secret).raise_for_status()
    unasked, pull = (reviews.open("teammate", CHANGE | {"AGENTS.md": f"{n} The fork's rule."}, fork="f") for n in "12")
    reviews.comment("outsider", unasked, "/trident review")
    reviews.comment("teammate", pull, "/trident review")

    assert reviews.reaches(pull, "reviewed", 1)["outsider"] is True
    [review], [comment] = pull.reviews, pull.comments
    assert (review["state"], review["commit_id"]) == ("COMMENTED", pull.head)
    assert all(words in review["body"] for words in ("Written by Trident", "1 blocking finding", "README is thin"))
    assert (comment["path"], comment["line"]) == ("total.py", 2)
    assert not any(live in comment["body"] for live in ("@owner", "#9"))
    assert list(reviews.listed()) == [pull.number]
    assert not [call for call in connected.github.calls if "receive-pack" in call.path]


@pytest.mark.long
def test_all_means_each_new_commit_but_no_draft_and_no_runs_own(reviews):
    reviews = reviews({"review": [{"if": "slow.txt", "hang": True}]})
    run = reviews.connected.submit()
    run.decide("plan")
    run.asks("merge")
    reviews.open("teammate", draft=True)
    pull = reviews.open("teammate", {"slow.txt": "Slow."})
    assert reviews.reaches(pull, "reviewing", 1)["outsider"] is False

    reviews.clone.git("rm", "slow.txt")
    reviews.push(pull, {"quick.txt": "Quick."})
    reviews.reaches(pull, "reviewed", 2)
    assert [(each["commit_id"], "nothing blocks" in each["body"]) for each in pull.reviews] == [(pull.head, True)]
    assert list(reviews.listed()) == [pull.number]


@pytest.mark.long
def test_a_writers_label_follows_pushes_within_the_budget_and_a_maintainer_goes_past_it(reviews):
    reviews = reviews(mode="request", webhooks=False).configure(outsiders_per_day=1)
    connected = reviews.connected
    unasked, pull = (reviews.open("outsider", {name: "New."}, fork="outsider") for name in "ab")
    add_label(connected.repo, connected.github.user("outsider"), unasked.number, "trident-review")
    connected.ask("teammate", "POST", f"issues/{pull.number}/labels", {"labels": ["trident-review"]})
    reviews.reaches(pull, "reviewed", 1)
    reviews.push(pull, CHANGE)
    reviews.reaches(pull, "waiting", 1)

    connected.github.fail("POST", "/reviews", after=True)
    connected.trident.post(f"{reviews.path}/{pull.number}", expect=202)
    reviews.reaches(pull, "reviewed", 2)
    assert len(pull.reviews) == 2
    assert list(reviews.listed()) == [pull.number]
