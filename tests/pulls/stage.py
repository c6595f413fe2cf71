"""A project on the stand-in, with what people and CI do there."""

from tests.support.github.checks import Ci, report
from tests.support.github.issues import Issues
from tests.support.github.pulls import Pulls
from tests.support.github.rules import Rules
from tests.support.instance import eventually


class Stage:
    def __init__(self, connected, clone):
        self.connected, self.clone = connected, clone
        self.rules, self.pulls = self.repo.part(Rules), self.repo.part(Pulls)

    def __getattr__(self, name):
        return getattr(self.connected, name)

    def offered(self):
        """A new run at its merge card, and its pull request."""
        run = self.submit()
        run.asks("merge")
        return run, self.pull_of(run)

    def pull_of(self, run):
        return self.pulls[eventually(lambda: run["pull_request"], run.__repr__)["number"]]

    def ci(self, pull, *arguments, **options):
        report(self.repo, pull.head, *arguments, **options)

    def verdict(self, commit):
        statuses = self.repo.part(Ci).statuses_on(commit)
        return next((each["state"] for each in statuses if each["context"] == "trident/verdict"), None)

    def comments(self, pull):
        return [each["body"] for each in self.repo.part(Issues).comments[pull.number]]

    def say(self, pull, text, login="teammate"):
        return self.ask(login, "POST", f"issues/{pull.number}/comments", {"body": text})

    def review(self, pull, event="COMMENT", body="", at_line=None, login="teammate"):
        comments = [{"path": "work.txt", "line": 1, "body": at_line}] if at_line else []
        review = {"body": body, "comments": comments} | ({"event": event} if event else {})
        return self.ask(login, "POST", f"pulls/{pull.number}/reviews", review)

    def edit(self, pull, **changes):
        self.ask("teammate", "PATCH", f"pulls/{pull.number}", changes)

    def merge_by_hand(self, pull):
        return self.ask("teammate", "PUT", f"pulls/{pull.number}/merge", {"merge_method": "squash"})["sha"]

    def push(self, branch, files, start=None):
        url = self.github.git_url(self.repo, "teammate")
        self.clone.git("fetch", url, start or branch)
        self.clone.git("checkout", "--detach", "FETCH_HEAD")
        commit = self.clone.commit(files)
        self.clone.git("push", url, f"HEAD:refs/heads/{branch}")
        return commit

    def merge_requests(self):
        return [call for call in self.github.calls if call.verb == "PUT"]


def waits(run, words):
    eventually(lambda: words in (run["waiting_on"] or ""), run.__repr__)


def becomes(run, state):
    eventually(lambda: run["state"] == state, run.__repr__)


def asks_again(run, card, kind="merge"):
    eventually(lambda: (now := run.open_decision()) and now["id"] != card["id"], run.__repr__)
    return run.asks(kind)


def prompts(run, role="fix"):
    return [attempt["input"] for attempt in run.attempts(role)]


def notes(run):
    return " ".join(run.get("/receipt")["pull_request"]["notes"])
