"""The review of a person's pull request: the panel that reviews runs, to the same bar. None of the change is run."""

from collections.abc import Callable
from functools import cache

from pydantic import BaseModel, Field

from trident.agents.prompt import Prompt, render
from trident.agents.schemas import Finding
from trident.github.client import Client
from trident.github.intake.briefing import rules_at
from trident.github.pulls.remote import GitHub
from trident.github.reviews.models import PullReview
from trident.github.reviews.posting import post
from trident.jobs.advance import JobKind
from trident.jobs.models import Checkout, Job
from trident.jobs.obstacles import Obstructed, get_help
from trident.jobs.orders import AgentOrder, Bench, digest
from trident.jobs.state import change
from trident.jobs.target import tips_with_target
from trident.jobs.waiting import Stuck
from trident.jobs.work import obtain
from trident.pipeline.panel.merging import merged
from trident.pipeline.panel.places import Sighting, place_of, placed
from trident.projects.crew import Crew
from trident.remotes.remote import RemoteError


class PullResult(BaseModel):
    """Your review of the pull request."""

    findings: list[Finding] = Field(description="The problems in this change, one each. Empty if you found none.")
    summary: str = Field(default="", description="Your judgement in a sentence or two, for the author and maintainers.")


def _fetch(job: PullReview) -> None:
    project, remote = job.project, job.project.remote
    assert isinstance(remote, GitHub)
    tips = tips_with_target(project, job.base)
    if job.base not in tips:
        raise Stuck("target", f"The branch {job.base} is gone from {project.source}. Put it back, then retry.")
    policy, base = tips[project.base], tips[job.base]
    remote.fetch(f"refs/pull/{job.pull.number}/head")
    if not project.mirror.resolve(f"{job.head}^{{commit}}"):
        raise RemoteError(f"GitHub does not serve the pull request's commit {job.head}.")
    if not (start := project.mirror.merge_base(job.head, base)):
        raise Stuck("unrelated", f"The pull request has no history in common with {job.base}.")
    with change(job, "based", {"commit": start}, step=PullReview.REVIEW, start=start, policy=policy):
        pass


def _review(job: PullReview) -> None:
    reviewers, facts = Crew.of(job.project.settings).reviewers, cache(lambda: _facts(job))

    def prompt(trouble: str) -> Prompt:
        return render("pull_review", {**facts(), "trouble": trouble})

    orders = [AgentOrder(f"review:{agent.pk}", "review", agent, PullResult, prompt) for agent in reviewers]
    attempts = obtain(job, Bench(Checkout.Lane.INSPECT, job.head, job.start, digest("pull", job.pk)), orders)
    opinions, sightings = [], []
    for agent, attempt in zip(reviewers, attempts, strict=True):
        result = PullResult.model_validate(attempt.result)
        opinions.append({"reviewer": agent.name, "vendor": agent.vendor, "summary": result.summary})
        sightings += [Sighting.of(each, agent.name, agent.vendor) for each in result.findings]
    findings = [
        {name: getattr(each.lead, name) for name in ("kind", "blocks", "file", "line", "text")}
        | {"said": [{"reviewer": one.reviewer, "text": one.text} for one in each.sightings]}
        for each in merged(placed(job.project.mirror, job.head, sightings))
    ]
    with change(job, "reviewed", step=PullReview.POST, turn=job.turn + 1, opinions=opinions, findings=findings):
        pass


def _post(job: PullReview) -> None:
    post(Client(job.project.github), job)
    with change(job, "posted", state=Job.State.FINISHED):
        pass


def _facts(job: PullReview) -> dict[str, object]:
    mirror = job.project.mirror
    paths = [each.path for each in mirror.changes(job.start, job.head)]
    diff = mirror.diff(job.start, job.head)
    # Findings on an outsider's commit may carry their words, which a trusted review must not read.
    before = job.pull.reviews.filter(state=Job.State.FINISHED, outsider__in=[False, job.outsider]).order_by("pk").last()
    earlier = before.findings if before else []
    return rules_at(job.project, job.policy, paths) | {
        "checks": "",
        "title": job.title,
        "body": job.description,
        "outsider": job.outsider,
        "start": job.start,
        "diff": diff,
        "files": paths,
        "earlier": [f"{each['kind']} {place_of(each['file'], each['line'])}: {each['text']}" for each in earlier],
    }


def _give_up(job: PullReview, stuck: Stuck) -> None:
    if not isinstance(stuck, Obstructed):
        stuck.subject["link"] = {"url": job.pull.url, "text": f"#{job.pull.number}"}
    get_help(job, stuck)


STEPS: dict[str, Callable[[PullReview], None]] = {
    PullReview.FETCH: _fetch,
    PullReview.REVIEW: _review,
    PullReview.POST: _post,
}
PULL_REVIEW = JobKind[PullReview](
    load=lambda pk: PullReview.objects.select_related("project", "pull").get(pk=pk),
    take_step=lambda job: STEPS[job.step](job),
    give_up=_give_up,
)
