"""Reading a person's pull request again, and starting a review if its present commit is owed one."""

from django.db import transaction
from django.db.models import Q

from trident.github.client import Client
from trident.github.intake.actions import halt, on_github, stopped_by_a_person
from trident.github.intake.labels import make_labels
from trident.github.intake.threads import Thread
from trident.github.models import Repository, Reread
from trident.github.posts import Post
from trident.github.reviews.actions import request_review, start_review
from trident.github.reviews.models import PersonsPull, ReviewIntake
from trident.jobs.models import Job
from trident.pipeline.models import Run


def read_pull(client: Client, key: str) -> None:
    repository, number = client.repository, int(key)
    intake = ReviewIntake.of(repository)
    if not intake.is_on:
        return
    item = client.find(f"pulls/{number}")
    if not item or item["state"] != "open" or _is_a_runs(repository, item):
        if pull := repository.persons_pulls.filter(number=number).first():
            halt(pull.review)
            pull.set(due=False, asked_by="")
        return
    thread = Thread(client, item)
    _hear(thread, intake)
    pull = repository.persons_pulls.filter(number=number).first()
    if _is_owed(pull, thread, intake):
        pull = pull or repository.persons_pulls.get_or_create(number=number)[0]
        pull.set(title=thread.title, due=True)
        _review(pull, thread, intake)


def _hear(thread: Thread, intake: ReviewIntake) -> None:
    for command in thread.commands(intake.since):
        if command.verb == "review" and thread.may_write(command.login):
            with transaction.atomic():
                pull, _ = intake.repository.persons_pulls.get_or_create(number=thread.number)
                if command.id not in pull.heard:
                    pull.set(heard=[*pull.heard, command.id])
                    request_review(on_github(command.login), intake.repository, thread.number)


def _is_owed(pull: PersonsPull | None, thread: Thread, intake: ReviewIntake) -> bool:
    if pull and pull.due:
        return True
    if pull and (review := pull.review):
        if not _is_current(pull, thread):
            # A review that a push overtakes is owed for the new commit.
            if review.state == Job.State.ACTIVE:
                return True
        elif review.state != Job.State.STOPPED or stopped_by_a_person(review):
            return False
    if intake.mode == intake.Mode.ALL and not thread.item.get("draft"):
        return True
    return thread.labelled_by_a_writer(intake.request_label)


def _review(pull: PersonsPull, thread: Thread, intake: ReviewIntake) -> None:
    item = thread.item
    if pull.review and pull.review.state == Job.State.ACTIVE and _is_current(pull, thread):
        pull.set(due=False, asked_by="")
        return
    outsider = _is_a_fork(intake.repository, item) or not thread.may_write(thread.author)
    if outsider and not pull.asked_by and not intake.has_budget:
        halt(pull.review)
    else:
        start_review(
            pull, outsider=outsider, head=item["head"]["sha"], base=item["base"]["ref"], description=thread.body
        )


def _is_current(pull: PersonsPull, thread: Thread) -> bool:
    review = pull.review
    return review is not None and (review.head, review.base) == (thread.item["head"]["sha"], thread.item["base"]["ref"])


def _is_a_fork(repository: Repository, item: Post) -> bool:
    """A fork that has been deleted is null."""
    return (item["head"].get("repo") or {}).get("id") != repository.github_id


def _is_a_runs(repository: Repository, item: Post) -> bool:
    """By its branch too, since news of a pull request can arrive before its run has recorded the number."""
    its = Q(pull__number=item["number"]) | (Q() if _is_a_fork(repository, item) else Q(branch=item["head"]["ref"]))
    return Run.objects.filter(its, project=repository.project_id).exists()


def waiting_for_budget(repository: Repository) -> list[tuple[str, int]]:
    return [
        (Reread.Kind.PULL, number)
        for number in ReviewIntake.next_in_line(repository, repository.persons_pulls.filter(due=True))
    ]


def prepare_labels(client: Client, _: str) -> None:
    make_labels(client, ReviewIntake.of(client.repository))
