"""What a merged commit says, whom it credits, who signs it, and how its files are formatted."""

import subprocess

import pytest

from tests.support.instance import AUTO, BRIEF, Run


def last(repository, placeholder):
    return repository.git("log", "-1", f"--format={placeholder}")


@pytest.fixture
def key(tmp_path, origin):
    """An SSH key whose signatures `origin` can verify."""
    path = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", path], check=True)
    (tmp_path / "signers").write_text(f"bot@example.com {path.with_suffix('.pub').read_text()}")
    origin.git("config", "gpg.ssh.allowedSignersFile", tmp_path / "signers")
    return path


@pytest.mark.parametrize(
    ("planned", "pattern", "subject"),
    [
        (None, None, "chore: record the work"),
        ("feat(log): record\nthe work", None, "feat(log): record the work"),
        ("Ignored", "[core] {title}", "[core] Record the work"),
    ],
)
def test_the_subject_follows_the_projects_convention(trident, repo, planned, pattern, subject):
    for number in range(3):
        repo.commit({"notes.txt": f"{number}\n"}, f"fix(notes): correct number {number}")
    run = trident.run(repo, {"plan": {"result": {"commit_subject": planned}}}, commit_subject=pattern, **AUTO)
    run.merges()
    assert last(repo, "%s") == subject


def test_the_commit_credits_the_author_of_the_brief(trident, repo):
    project, writer = trident.project(repo, **AUTO), trident.client("writer-of-briefs")
    trident.api.put(f"/projects/{project}/members/writer-of-briefs", json={"role": "author"}).raise_for_status()
    assert writer.patch("/me", json={"email": "no address"}).status_code == 422
    writer.patch("/me", json={"name": "A <Writer>\nSigned-off-by: x", "email": "writer@example.com"}).raise_for_status()
    Run(trident, writer.post(f"/projects/{project}/runs", json={"brief": BRIEF}).json()["id"]).merges()
    credit = last(repo, "%(trailers:key=Co-authored-by,key=Signed-off-by)")
    assert credit == "Co-authored-by: A Writer Signed-off-by: x <writer@example.com>"


def test_every_commit_is_signed_and_none_goes_out_unsigned(trident, origin, key):
    run = trident.run(origin, committer="Bot <bot@example.com>")
    refused = trident.api.patch(f"/projects/{run.project}", json={"settings": {"signing_key": f"{key}.missing"}})
    assert "could not be signed" in refused.json()["detail"]
    run.configure(signing_key=str(key))
    away = key.rename(key.with_name("away"))
    run.decide("plan")
    assert "could not be signed" in run.asks("stuck")["subject"]["summary"]
    assert (origin.branches(), len(run.attempts("build"))) == (["main"], 1)

    away.rename(key)
    run.decide("stuck", "retry")
    run.asks("merge")
    assert set(origin.git("log", "--format=%G?", f"main..{run['branch']}").split()) == {"G"}
    run.decide("merge")
    run.merges()
    assert last(origin, "%G? %cn %ce") == "G Bot bot@example.com"


@pytest.mark.long
def test_work_from_before_there_was_a_key_goes_out_signed(trident, origin, key):
    reviewer = {"review": {"wait": "keyed"}}
    run = trident.submit(trident.project(origin, {}, reviewer, committer="Bot <bot@example.com>", plan_gate="auto"))
    run.waits_for("keyed")
    run.configure(signing_key=str(key))
    trident.signal("keyed")
    run.asks("merge")
    assert set(origin.git("log", "--format=%G?", f"main..{run['branch']}").split()) == {"G"}


@pytest.mark.long
def test_a_merge_that_is_retried_after_a_key_was_set_is_signed(trident, repo, key):
    (repo.path / "work.txt").write_text("in the way")
    run = trident.run(repo, committer="Bot <bot@example.com>", **AUTO)
    run.asks("stuck")
    (repo.path / "work.txt").unlink()
    run.configure(signing_key=str(key))
    run.decide("stuck", "retry")
    assert "gpgsig" in repo.git("cat-file", "commit", run.merges())


def test_the_formatter_finishes_the_commit_and_leaves_other_files_alone(trident, repo, origin):
    forge = {"build": {"sh": "echo loud > work.txt; echo loud > '-$(x) *.txt'"}}
    formatter = r"sed -i 's/.*/\U&/' {files} README.md; touch cache.tmp; exit 1"
    run = trident.run(origin, forge, format=formatter, plan_gate="auto")
    run.asks("merge")
    assert origin.git("rev-list", "--count", f"main..{run['branch']}") == "1"
    assert [origin.show(name, run["head"]) for name in origin.files(run["head"])] == ["LOUD", "A project.", "LOUD"]


def test_a_formatter_that_is_missing_is_not_passed_over(trident, origin):
    run = trident.run(origin, format="no-such-formatter", **AUTO)
    assert "formatter could not run" in run.asks("stuck")["subject"]["summary"]
    run.configure(format="true")
    run.decide("stuck", "retry")
    run.merges()
    assert len(run.attempts("build")) == 1
