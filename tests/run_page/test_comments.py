import html

import pytest

from reviewqueue.runs.comments import gathered
from reviewqueue.runs.models import Comment
from tests.pages.records import MARKUP
from tests.run_page.reading import address, change, line_above, merge_card, numbered, take
from trident.jobs.actions import MAX_MESSAGE, undo


@pytest.fixture
def run(new_run, repo):
    run = new_run()
    change(run, repo, {"a.py": numbered(30)}, {"a.py": numbered(30).replace("line 2\n", "two\n")})
    return run


def comment(client, run, line, text, **more):
    where = address(client, f"/runs/{run.pk}/diff")
    return client.post(f"{where}/comments", {"file": 1, "line": line, "text": text} | more)


def test_comments_gather_with_file_line_and_code_and_are_one_persons_own(admin, people, run):
    comment(admin, run, 2, "Why this?")
    comment(admin, run, 2, "Keep\r\nthis.", removed="1")
    card = merge_card(run)
    assert gathered(admin.user, card) == "a.py:2\n> two\nWhy this?\n\na.py, removed line 2\n> line 2\nKeep\nthis."
    page = admin.get(f"/decisions/{card.pk}/diff").text
    assert (line_above(page, "Why this?"), line_above(page, "Keep")) == ("two", "line 2")
    assert "2 line comments" in admin.get(f"/decisions/{card.pk}").text
    assert gathered(people.maintainer.user, card) == ""
    assert "Why this?" not in people.maintainer.get(f"/decisions/{card.pk}/diff").text
    assert comment(people.author, run, 2, "Mine").status_code == 403


def test_only_its_writer_edits_or_deletes_a_comment(admin, people, run):
    comment(admin, run, 2, "First")
    path, card = f"{address(admin, f'/runs/{run.pk}/diff')}/comments/{Comment.objects.get().pk}", merge_card(run)
    assert people.maintainer.post(path, {"delete": ""}).status_code == 404
    assert MARKUP not in admin.post(path, {"text": MARKUP}).text
    assert admin.post(path, {"text": " "}).status_code == 422
    assert gathered(admin.user, card).endswith(MARKUP)
    admin.post(path, {"delete": ""})
    assert gathered(admin.user, card) == ""


def test_on_a_replaced_card_a_comment_follows_its_line_or_says_that_it_changed(admin, run, repo):
    comment(admin, run, 2, "About two")
    comment(admin, run, 20, "About twenty")
    repo.git("mv", "a.py", "b.py")
    repo.commit({"b.py": "new\nnewer\n" + numbered(30).replace("line 2\n", "TWO\n")})
    take(run, repo)
    card = merge_card(run)
    assert gathered(admin.user, card).split("\n\n") == [
        "a.py, line 2 of an earlier commit, changed since\n> two\nAbout two",
        "b.py:22\n> line 20\nAbout twenty",
    ]
    page = admin.get(f"/decisions/{card.pk}/diff").text
    assert line_above(page, "About twenty") == "line 20"
    assert page.rindex("About two<") < page.index("diff-line")


def test_a_comment_written_on_a_page_that_is_out_of_date_keeps_its_line(admin, run, repo):
    stale = address(admin, f"/runs/{run.pk}/diff")
    repo.commit({"a.py": "new\n" + numbered(30)})
    take(run, repo)
    admin.post(f"{stale}/comments", {"file": 1, "line": 5, "text": "Late"})
    assert gathered(admin.user, merge_card(run)) == "a.py:6\n> line 5\nLate"


def test_a_refused_comment_says_why_and_keeps_its_words(admin, run):
    assert comment(admin, run, 1, "x" * (MAX_MESSAGE - 100)).status_code == 200
    for line, said in ((3, "at most 20,000 characters"), (31, "no line 31")):
        refused = comment(admin, run, line, MARKUP * 4)
        assert (refused.status_code, said in refused.text) == (422, True)
        assert html.escape(MARKUP * 4) in refused.text
    assert Comment.objects.count() == 1


def test_an_undo_brings_the_comments_back_and_they_are_sent_once(admin, run):
    comment(admin, run, 2, "Why this?")
    card = merge_card(run)
    words = gathered(admin.user, card)
    for _ in range(2):
        assert gathered(admin.user, card) == words
        admin.post(f"/decisions/{card.pk}", {"action": "request_changes"})
        card.refresh_from_db()
        assert (card.message, gathered(admin.user, card)) == (words, "")
        undo(admin.user, card)
    admin.post(f"/decisions/{card.pk}", {"action": "approve"})
    assert gathered(admin.user, card) == words


def test_a_comment_on_a_removed_line_follows_it_when_the_target_moves(admin, run, repo):
    comment(admin, run, 2, "Keep this.", removed="1")
    repo.git("reset", "--hard", run.start)
    theirs = "theirs\n" + numbered(30)
    change(run, repo, {"a.py": theirs}, {"a.py": theirs.replace("line 2\n", "two\n")})
    assert gathered(admin.user, merge_card(run)) == "a.py, removed line 3\n> line 2\nKeep this."
