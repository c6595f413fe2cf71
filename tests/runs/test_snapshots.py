"""A change holds all that Forge did, and nothing else."""

import shutil

from tests.support.instance import AUTO, BRIEF


def test_work_that_forge_committed_and_then_left_is_not_lost(trident, origin):
    wander = "touch work.txt && git add . && git commit -qm mine && git checkout -q main"
    run = trident.run(origin, {"build": [{"if": "Another commit", "sh": "git checkout -q -"}, {"sh": wander}]}, **AUTO)
    run.merges()
    assert "work.txt" in origin.files()


def test_forges_own_commits_and_branches_are_harmless(trident, origin):
    busy = (
        "git switch -qc mine && touch a && git add a && git commit -qm a && git checkout -q main && git switch -q mine"
    )
    run = trident.run(origin, {"build": {"sh": f"{busy} && git reset -q --soft HEAD^ && touch b"}}, **AUTO)
    run.merges()
    assert (origin.files(), len(run.attempts("build"))) == (["README.md", "a", "b"], 1)


def test_an_ignored_file_is_kept_only_if_forge_adds_it_by_force(trident, repo):
    repo.commit({".gitignore": "*.log\n"})
    trident.run(repo, {"build": {"sh": "touch fixture.log noise.log && git add -f fixture.log"}}, **AUTO).merges()
    assert repo.files() == [".gitignore", "README.md", "fixture.log"]


def test_a_new_file_beside_one_that_set_up_made_is_kept(trident, origin):
    setup = "mkdir -p config deps && touch config/local.ini deps/{1..101}"
    trident.run(origin, {"build": {"sh": "touch config/new.py deps/installed"}}, setup=setup, **AUTO).merges()
    assert origin.files() == ["README.md", "config/new.py"]


def test_a_file_committed_against_its_attributes_is_not_rewritten(trident, repo):
    (repo.path / "old.txt").write_bytes(b"line\r\n")
    repo.git("add", "old.txt")
    repo.commit({".gitattributes": "*.txt text\n"})
    trident.run(
        repo.clone(repo.path.with_name("bare"), "--bare"), {"build": {"sh": "touch old.txt new.py"}}, **AUTO
    ).merges()
    repo.git("fetch", repo.path.with_name("bare"))
    assert repo.git("diff", "--name-only", "HEAD", "FETCH_HEAD") == "new.py"


def test_a_submodule_keeps_its_pin_unless_forge_removes_it(trident, repo):
    for name in ("kept", "removed"):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.tip()},{name}")
    repo.git("commit", "-m", "Add submodules")
    project = trident.project(repo, {"build": {"sh": "git rm -q --ignore-unmatch removed; mktemp -p ."}}, **AUTO)
    for _ in range(2):
        trident.submit(project).merges()
        assert [name for name in repo.files() if not name.startswith("tmp.")] == ["README.md", "kept"]


def test_a_folder_that_one_run_locked_is_open_to_the_next(trident, repo):
    repo.commit({"data/a": "a\n"})
    project = trident.project(repo, {"build": {"sh": "mktemp -p data && chmod 555 data"}}, **AUTO)
    for _ in range(2):
        trident.submit(project).merges()


def test_unsaved_edits_never_undo_what_reached_the_target_meanwhile(trident, repo):
    stash = {"sh": "echo precious >> README.md; git stash"}
    moves = [{"if": "and a ledger", "sh": "git stash pop"}, {"if": "which is not kept. Pop"}, stash]
    run = trident.run(repo, {"build": moves}, **AUTO)
    run.asks("stuck")
    repo.commit({"colleague.txt": "x\n"})
    trident.api.put(f"/runs/{run.id}/brief", json={"brief": BRIEF.replace("for each round", "and a ledger")})
    run.merges()
    assert "colleague.txt" in repo.files()
    assert "precious" in repo.show("README.md")


def test_a_run_goes_on_from_a_backup_that_has_no_checkouts(own_trident, origin):
    run = own_trident.run(origin, plan_gate="auto", setup="true")
    run.asks("merge")
    own_trident.kill()
    for name in ("checkouts", "attempts", "run"):
        shutil.rmtree(own_trident.home / name)
    own_trident.start()
    run.decide("merge", "request_changes", "More")
    run.decide("merge")
    run.merges()
    assert origin.show("work.txt") == "round 1\nround 2"
