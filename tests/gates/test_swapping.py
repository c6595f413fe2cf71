"""A branch moves only from where Trident last saw it, whatever happens in the last instant."""

import pytest

from tests.github.local import by_app, shop  # noqa: F401
from tests.pulls.test_reading import Watched
from tests.support.github.fixtures import *  # noqa: F403
from trident.projects.actions import add_project
from trident.projects.models import Project
from trident.remotes.plain import PlainGit
from trident.remotes.remote import Moved, Refused, RemoteError

pytestmark = pytest.mark.long


@pytest.fixture
def landing(admin, repo):
    """Moves main in `repo`, where it is checked out, from its second commit to one that adds `local.env`."""
    repo.commit({".gitignore": "local.env\n"})
    seen, candidate = repo.tip(), repo.commit({"local.env": "The change's."})
    remote = add_project(admin.user, name="shop", source=str(repo.path)).remote
    repo.git("reset", "--hard", seen)
    return lambda: remote.move("main", candidate, expected=seen)


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_a_branch_that_was_wound_back_is_not_moved(landing, repo, is_checked_out):
    repo.git("reset", "--hard", "HEAD^")
    if not is_checked_out:
        repo.git("switch", "--create", "other")
    before = repo.tip("main")
    with pytest.raises(Moved):
        landing()
    assert repo.tip("main") == before


def test_a_persons_ignored_file_is_not_overwritten(landing, repo):
    repo.write({"local.env": "Mine."})
    with pytest.raises(Refused, match="in the way"):
        landing()
    assert (repo.path / "local.env").read_text() == "Mine."


def test_a_branch_that_is_switched_to_in_the_last_instant_does_not_get_the_change(landing, repo, monkeypatch):
    monkeypatch.setattr(PlainGit, "_require_at", lambda *_: repo.git("switch", "--create", "other"))
    with pytest.raises(RemoteError, match="switched"):
        landing()
    assert repo.tip("other") == repo.tip("main")


@pytest.mark.parametrize("moved", ["target", "base"])
def test_github_is_not_asked_to_merge_into_anything_but_what_was_checked(by_app, shop, github, moved):  # noqa: F811
    watched, remote = Watched(by_app, shop), Project.objects.get().remote
    tips = remote.tips("main", "work")
    if moved == "target":
        shop.git.git("update-ref", "refs/heads/main", watched.commit_on("main", "Other"))
    else:
        shop.git.git("branch", "release", "main")
        by_app.write("PATCH", f"pulls/{watched.pull.number}", {"base": "release"})
    with pytest.raises(Moved):
        remote.merge(watched.offer, tips["work"], expected=tips["main"])
    assert not [call for call in github.calls if call.verb == "PUT"]
