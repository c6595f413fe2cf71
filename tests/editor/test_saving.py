from datetime import timedelta

import pytest
from django.utils import timezone

from briefs.block import MAX_BYTES
from briefs.models import Brief, Revision, Template
from tests.editor.tabs import FEES, Tab
from trident.projects.actions import add_project


def texts(**filters):
    return list(Revision.objects.filter(**filters).values_list("text", flat=True))


def test_opening_and_linting_a_new_brief_create_nothing(people, project):
    template = Template.objects.create(project=project, name="Bug", text=FEES)
    page = people.author.get("/briefs/new", {"template": template.pk, "request": "<b>Fees</b> are wrong"})
    assert page.context["start"]["state"]["source"] == FEES
    assert "&lt;b&gt;Fees&lt;/b&gt; are wrong</textarea>" in page.text
    assert Tab(people.author).lint(FEES).status_code == 200
    assert not Brief.objects.exists()


def test_saves_from_one_tab_make_one_brief_with_the_newest_text_in_whatever_order_they_arrive(people):
    tab = Tab(people.author)
    first, second, third = tab.typed("One"), tab.typed("One two"), tab.typed("One two three")
    for copy in (second, third, first, third):
        assert "conflict" not in tab.send("save", copy).json()
    assert (Brief.objects.get().text, texts()) == ("One two three", ["One two three"])


def test_a_large_deletion_is_never_merged_away_even_when_it_is_made_a_little_at_a_time(people):
    tab = Tab(people.author)
    for length in range(len(FEES), -1, -10):
        tab.save(FEES[:length])
    assert len(texts()[0]) >= len(FEES) - 80
    tab.save(FEES + "All of it.")
    tab.save("")
    assert texts()[-2:] == [FEES + "All of it.", ""]


def test_a_later_sitting_is_a_revision_of_its_own_and_an_earlier_one_can_be_restored(people):
    tab = Tab(people.author)
    tab.save(FEES)
    Revision.objects.update(created=timezone.now() - timedelta(minutes=6))
    tab.save(FEES.replace("10 days", "14 days"))
    history = people.viewer.get(f"/editor/briefs/{tab.copy['brief']}/history")
    assert "Wait 1<mark>4</mark> days" in history.text
    assert tab.post(f"history/{history.context['chosen'].pk}", keep="revision").json()["source"] == FEES
    assert ["14 days" in text for text in texts()] == [False, True, False]


@pytest.mark.parametrize(("keep", "result"), [("revision", "Mine, and more"), ("present", "Theirs")])
def test_in_a_conflict_both_texts_survive_and_either_can_be_chosen(people, keep, result):
    mine = Tab(people.author)
    mine.save("Start")
    theirs = Tab(people.maintainer, Brief.objects.get())
    theirs.save("Theirs")
    mine.save("Mine")
    conflict = mine.save("Mine, and more")["conflict"]
    assert "author wrote another version" in theirs.lint("Theirs").text
    assert theirs.post(f"history/{conflict}", keep=keep).json()["source"] == result
    assert "another version" not in theirs.lint(result).text
    assert {"Start", "Theirs", "Mine, and more"} <= set(texts())


def test_a_save_that_is_sent_again_after_another_persons_is_no_conflict_and_gives_no_right_to_overwrite(people):
    mine = Tab(people.author)
    mine.save("Start")
    Tab(people.maintainer, Brief.objects.get()).save("Theirs")
    assert mine.send("save").json() == {"brief": mine.copy["brief"], "version": 1}
    assert "conflict" in mine.save("Start again")


def test_text_typed_into_a_brief_that_was_archived_meanwhile_is_kept_on_its_page(people):
    tab = Tab(people.author)
    tab.save(FEES)
    Brief.objects.update(archived=True)
    assert "archived or merged" in tab.save("A late thought")["refused"]
    page = people.author.get(f"/briefs/{tab.copy['brief']}").text
    assert "A late thought" in page
    assert "<textarea" not in page


def test_a_text_over_the_limit_is_refused_and_one_at_the_limit_is_saved(people):
    tab = Tab(people.author)
    assert "256 KB" in tab.save("x" * (MAX_BYTES + 1))["refused"]
    assert "256 KB" in tab.lint("x" * (MAX_BYTES + 1)).text
    assert tab.save("x" * MAX_BYTES)["version"] == 1


def test_a_brief_moves_only_to_a_project_that_its_writer_may_write_for(people, admin, repo):
    add_project(admin.user, name="other", source=str(repo.path))
    tab = Tab(people.author)
    tab.save(FEES)
    assert "no project" in tab.save(FEES, project="other")["refused"]
    Tab(admin, Brief.objects.get(), project="other").save(FEES)
    assert Brief.objects.get().project.name == "other"


def test_a_viewer_reads_a_rendered_brief_and_an_outsider_sees_nothing(people):
    tab = Tab(people.author)
    pk = tab.save(FEES.replace("flat", "<script>alert(1)</script>"))["brief"]
    page = people.viewer.get(f"/briefs/{pk}").text
    assert "<code>tally/fees.py:2</code>" in page
    assert "<textarea" not in page
    assert "<script>alert" not in page
    assert "no project to write for" in people.viewer.get("/briefs/new").text
    for client, status in ((people.viewer, 403), (people.outsider, 404)):
        other = Tab(client, Brief.objects.get())
        other.typed("Changed")
        answers = [other.send(action) for action in ("save", "submit", "lint")]
        answers += [other.post(path) for path in ("adopt", "history/1", "images", "images/1/remove", "draft/start")]
        assert {answer.status_code for answer in answers} == {status}
    reads = [f"briefs/{pk}/{path}" for path in ("state", "history", "draft")]
    reads += [f"projects/tally/{path}" for path in ("paths", "sections", "quote")]
    assert {people.outsider.get(f"/editor/{path}").status_code for path in reads} == {404}


def test_a_request_that_is_no_working_copy_is_refused_with_its_cause(people):
    tab = Tab(people.author)
    assert "copy.version" in tab.save(FEES, version=-1)["refused"]
    assert people.author.post("/editor/save", {"copy": "{"}).status_code == 400
