import pytest

from tests.run_page.reading import added, change, merge_card, numbered, open_files, rows, take

NOTICE = "Changes since you last looked"


@pytest.fixture
def seen(admin, new_run, repo):
    """A run whose diff the admin has opened."""
    run = new_run()
    change(run, repo, {"a": numbered(30)}, {"a": numbered(30) + "first\n"})
    assert NOTICE not in admin.get(f"/runs/{run.pk}/diff").text
    return run


def rebuilt(run, repo, on_the_target, by_the_run):
    repo.git("reset", "--hard", run.start)
    change(run, repo, on_the_target, by_the_run)


def test_only_the_new_work_is_shown_when_the_target_has_moved(admin, seen, repo):
    theirs = "theirs\n" + numbered(30)
    rebuilt(seen, repo, {"a": theirs, "b": "theirs\n"}, {"a": theirs + "first\nsecond\n"})
    page = admin.get(f"/runs/{seen.pk}/diff?since").text
    assert (open_files(page), rows(page, "added", "removed")) == (["a"], [("added", 0, 33, "second")])


def test_a_move_of_the_target_alone_shows_nothing_new(admin, seen, repo):
    rebuilt(seen, repo, {"b": "theirs\n"}, {"a": numbered(30) + "first\n"})
    assert "as you last saw it" in admin.get(f"/runs/{seen.pk}/diff?since").text


def test_a_conflict_shows_how_it_was_settled(admin, seen, repo):
    rebuilt(seen, repo, {"a": numbered(30) + "theirs\n"}, {"a": numbered(30) + "first\n"})
    page = admin.get(f"/runs/{seen.pk}/diff?since").text
    assert "conflicts with main" in page
    assert "theirs" in [text for *_, text in rows(page, "removed")]


def test_the_comparison_outlasts_being_opened_and_moves_on_with_the_next_commit(admin, people, seen, repo):
    old_card = merge_card(seen)
    for name in ("b", "c"):
        repo.commit({name: f"{name}\n"})
        take(seen, repo)
        card = merge_card(seen)
        for path in (f"/decisions/{card.pk}", f"/decisions/{card.pk}/diff", f"/decisions/{card.pk}"):
            assert NOTICE in admin.get(path).text
        assert NOTICE not in admin.get(f"/decisions/{old_card.pk}/diff").text
        assert added(admin.get(f"/decisions/{card.pk}/diff?since").text) == [name]
    assert added(people.viewer.get(f"/decisions/{card.pk}/diff?since").text) == ["first", "b", "c"]


def test_a_source_file_that_the_run_renamed_earlier_is_not_folded_as_generated(admin, seen, repo):
    repo.git("mv", "a", "a.min.js")
    repo.commit({"uv.lock": "1\n"})
    take(seen, repo)
    admin.get(f"/runs/{seen.pk}/diff")
    repo.commit({"a.min.js": numbered(31), "uv.lock": "2\n"})
    take(seen, repo)
    assert open_files(admin.get(f"/runs/{seen.pk}/diff?since").text) == ["a.min.js"]
