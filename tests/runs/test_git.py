import pytest

from trident.vcs.git import GitError, git


def test_git_whose_folder_is_gone_does_not_work_on_the_repository_that_trident_was_started_in(repo, monkeypatch):
    (repo.path / "unsaved.txt").write_text("A person's work.")
    monkeypatch.chdir(repo.path)

    with pytest.raises(GitError, match="cannot change to"):
        git("clean", "-ffdxq", env={}, cwd=repo.path / "gone")
    assert (repo.path / "unsaved.txt").exists()
