"""The GitHub remote: branches through git, and all else through the API."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from trident.github.defusing import defuse
from trident.github.errors import Rejected
from trident.github.posts import post_once
from trident.github.pulls import evidence, merging, reading
from trident.github.pulls.feedback import feedback_on, post_answer
from trident.github.signed_git import SignedGit
from trident.jobs.orders import digest
from trident.pipeline.models import Run
from trident.remotes.pulls import Feedback, Offer, Pull, State
from trident.remotes.remote import Moved
from trident.vcs.git import text


class GitHub(SignedGit):
    @property
    def has_pull_requests(self) -> bool:
        return True

    def defused(self, text: str) -> str:
        return defuse(text)

    def propose(self, offer: Offer) -> Pull:
        run, found = _run(offer), reading.find(self.client, offer)
        if not (found and found["merged"]):
            record = evidence.record_to_show(run)
            found = self._open(offer, run, record, found)
            if changes := evidence.description(self.client, run, record, found):
                self._edit(found["number"], changes)
            evidence.show_verdict(self.client, run, offer.head)
            evidence.show_review(self.client, run, record, found["number"])
        return self._pull(offer, found)

    def read(self, offer: Offer) -> Pull | None:
        return reading.read(self.client, offer)

    def retarget(self, offer: Offer) -> Pull | None:
        self._edit(_known(offer).number, {"base": offer.target})
        return self.read(offer)

    def report(self, offer: Offer) -> None:
        run, pull = _run(offer), _known(offer)
        evidence.show_verdict(self.client, run, pull.head)
        # The queue wants every required status again, on a commit of its own.
        for branch, tip in self.survey()[1].items() if pull.queued else ():
            if branch.startswith(f"gh-readonly-queue/{pull.target}/pr-{pull.number}-"):
                evidence.show_verdict(self.client, run, pull.head, on=tip)

    def feedback(self, offer: Offer, known: Collection[str]) -> list[Feedback]:
        return feedback_on(self.client, offer, _known(offer), known)

    def answer(self, offer: Offer, feedback: Feedback, text: str) -> None:
        post_answer(self.client, offer, _known(offer), feedback, text)

    def merge(self, offer: Offer, candidate: str, *, expected: str) -> str:
        number = _known(offer).number
        found = self.client.get(f"pulls/{number}")
        if found["merged"] and found["head"]["sha"] == offer.head:
            return str(found["merge_commit_sha"])
        message = text(self.mirror.run("show", "--no-patch", "--format=%B", candidate).stdout)
        request, queue = merging.request_for(self.client, offer, found, message)
        # GitHub cannot compare and swap the target, so this is the last call before the merge.
        if self._listed(offer.target)[0].get(offer.target) != expected:
            raise Moved(f"{offer.target} has changed.")
        return merging.merge(self.client, number, request, queue=queue)

    def delete(self, branch: str, *, expected: str) -> None:
        """GitHub closes the pull requests whose base is deleted, so they are pointed at the target branch first."""
        for found in list(self.client.pages("pulls", state="open", base=branch)):
            if found["base"]["ref"] == branch:
                self._edit(found["number"], {"base": self.client.repository.project.base})
        super().delete(branch, expected=expected)

    def close(self, offer: Offer, reason: str) -> Pull | None:
        found = reading.find(self.client, offer)
        if found and found["state"] == "open":
            key = f"run-{offer.run}-closed-{digest(reason, offer.head, offer.pull and str(offer.pull.since))}"
            with suppress(Rejected):  # A locked conversation must not keep it open.
                post_once(self.client, f"issues/{found['number']}/comments", key, reason)
            found = self._edit(found["number"], {"state": "closed"})
        return self._pull(offer, found) if found else None

    def _open(self, offer: Offer, run: Run, record: dict[str, Any], found: Any) -> Any:
        if found and found["state"] == "open":
            return found
        try:
            if found:
                return self._edit(found["number"], {"state": "open"})
        except Rejected as error:
            if error.status != 422:  # GitHub does not reopen one whose branch was replaced.
                raise
        words = evidence.description(self.client, run, record)
        return self.client.write("POST", "pulls", {"head": offer.branch, "base": offer.target, **words})

    def _edit(self, number: int, changes: dict[str, str]) -> Any:
        return self.client.write("PATCH", f"pulls/{number}", changes)

    def _pull(self, offer: Offer, found: Any) -> Pull:
        return reading.pull_from(self.client, found, offer.pull or Pull(state=State.OPENING))


def _run(offer: Offer) -> Run:
    return Run.objects.select_related("project", "version").get(pk=offer.run)


def _known(offer: Offer) -> Pull:
    assert offer.pull is not None
    return offer.pull
