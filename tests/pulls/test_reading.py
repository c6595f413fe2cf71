"""What Trident makes of a pull request's CI, and what asking costs."""

import pytest

from tests.github.local import by_app, by_token, shop  # noqa: F401
from tests.support.github.checks import report
from tests.support.github.pulls import open_pull
from tests.support.github.rules import Rules
from trident.github.permissions import check_access
from trident.github.pulls.merging import request_for
from trident.github.pulls.reading import read
from trident.projects.models import Project
from trident.remotes.pulls import Offer, Pull, State
from trident.remotes.remote import Busy, Refused


class Watched:
    def __init__(self, client, repo):
        self.client, self.repo = client, repo
        project = client.repository.project
        vars(project)["settings"] = project.settings.model_copy(update={"ci_grace": 0})
        repo.git.git("branch", "work", self.commit_on("main"))
        self.pull = open_pull(repo, repo.owner, "work")
        self.last = Pull(state=State.OPEN, number=self.pull.number)

    def commit_on(self, parent, message="More"):
        return self.repo.git.git("commit-tree", f"{parent}^{{tree}}", "-p", parent, "-m", message)

    def push(self):
        self.pull.move_to(self.commit_on(self.pull.head))

    def ci(self, *arguments, **options):
        report(self.repo, self.pull.head, *arguments, **options)

    @property
    def offer(self):
        return Offer(1, "work", self.pull.head, "main", self.last)

    def verdict(self):
        self.last = read(self.client, self.offer)
        return self.last.ci


@pytest.fixture
def watched(by_app, shop):  # noqa: F811
    return Watched(by_app, shop)


def take_away(github, *names):
    for name in names:
        del github.installations[0].permissions[name]
    github.expire_tokens()


def test_a_check_that_failed_has_to_report_on_the_commit_that_mends_it(watched):
    watched.ci("failure", "slow", app="builder")
    assert watched.verdict() == "failed"
    for _ in range(2):
        watched.push()
        watched.ci("success", "quick")
        assert (watched.verdict(), watched.last.names("pending")) == ("pending", "slow")
    watched.ci("success", "slow", app="builder")
    assert watched.verdict() == "passed"


def test_ci_that_is_late_is_not_taken_for_none_once_the_pull_request_has_had_some(watched):
    assert watched.verdict() == "none"
    watched.ci("success")
    assert watched.verdict() == "passed"
    watched.push()
    assert watched.verdict() == "pending"


def test_a_red_check_that_the_credential_cannot_read_still_holds_the_merge(watched, github):
    take_away(github, "checks")
    watched.ci("success")
    watched.ci("failure", "theirs", app="builder")
    assert watched.verdict() == "pending"
    watched.ci("success", "theirs", app="builder")
    assert watched.verdict() == "passed"


def test_ci_that_cannot_be_read_at_all_is_not_taken_for_none(watched, github):
    take_away(github, "checks", "actions")
    with pytest.raises(Refused, match="actions"):
        watched.verdict()


def test_a_list_that_is_refused_spends_no_quota_until_the_permissions_are_read_again(watched, github):
    take_away(github, "checks")
    watched.verdict()
    github.calls.clear()
    watched.verdict()
    assert [call.status for call in github.calls] == [304] * 3

    github.installations[0].permissions["checks"] = "read"
    github.expire_tokens()
    check_access(watched.client)
    watched.verdict()
    assert not watched.last.unseen


def test_an_admins_token_is_not_used_to_merge_a_branch_that_must_be_up_to_date(by_token, shop):  # noqa: F811
    watched = Watched(by_token, shop)
    shop.part(Rules).strict = True
    shop.git.git("update-ref", "refs/heads/main", watched.commit_on("main", "Other"))
    with pytest.raises(Busy):
        request_for(by_token, watched.offer, by_token.get("pulls/1"), "Subject\n\nTrailer: 1")


def test_a_push_without_the_permission_is_a_refusal(watched, github):
    remote = Project.objects.get().remote
    tip = remote.tips("main")["main"]
    github.installations[0].permissions["contents"] = "read"
    github.expire_tokens()
    with pytest.raises(Refused, match="403"):
        remote.move("new", tip, expected="")
