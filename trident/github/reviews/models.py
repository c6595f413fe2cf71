from django.db import models

from trident.github.intake.models import Intake, Taken, label_field
from trident.github.models import Repository
from trident.jobs.models import Job, OfProjects


class ReviewIntake(Intake):
    JOB_KIND = "pull_review"
    LABELS = {"request_label": ("5319e7", "Ask Trident to review this pull request, and each push to it")}

    request_label = label_field("trident-review")


class PersonsPull(Taken):
    """A pull request that no run made."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="persons_pulls")
    review = models.OneToOneField("PullReview", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-changed"]
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="one_row_per_persons_pull")]

    @property
    def url(self) -> str:
        return f"{self.repository.web_url}/pull/{self.number}"

    @property
    def state(self) -> str:
        review = self.review
        if self.due or not review:
            return "waiting" if self.due else "closed"
        if review.state == Job.State.ACTIVE:
            return "stuck" if review.decisions.filter(state__in=["open", "parked"]).exists() else "reviewing"
        return "reviewed" if review.state == Job.State.FINISHED else "stopped"


class PullReview(Job):
    """The job that reviews one commit, `head`, and posts the result. It has no way to write to the branch."""

    FETCH, REVIEW, POST = "fetch", "review", "post"

    pull = models.ForeignKey(PersonsPull, models.CASCADE, related_name="reviews")
    ordinal = models.PositiveIntegerField()
    description = models.TextField(blank=True)
    # The branch that it would be merged into, and where its diff begins.
    base = models.CharField(max_length=1000)
    start = models.CharField(max_length=64, blank=True)
    # The commit on the project's target branch that the rules come from.
    policy = models.CharField(max_length=64, blank=True)
    opinions = models.JSONField(default=list)
    findings = models.JSONField(default=list)

    objects = OfProjects["PullReview"].as_manager()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pull", "ordinal"], name="one_review_per_ordinal")]

    @property
    def blockers(self) -> int:
        return sum(finding["blocks"] for finding in self.findings)
