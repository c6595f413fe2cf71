import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from briefs.actions import set_text, submit_text
from briefs.library.search import State
from briefs.models import Brief, Revision
from tests.library.texts import titled
from tests.pages.records import MARKUP, ask
from trident.jobs.models import Job
from trident.pipeline.models import Attachment


def titles(client, **filters):
    return [row["title"] for row in client.get("/briefs", filters).context["rows"]]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Invoice totals", "TOTALS invoice"),
        ("Округлить СЧЁТ", "счёт"),
        ("ΟΔΟΣ", "οδός"),
        ("Straße", "STRASSE"),
        ("İSTANBUL ılık", "istanbul ILIK"),
        ("cafe\u0301", "CAFÉ"),
        ("請求書の合計を丸める", "合計"),
        ("ﾃﾞｰﾀ ＡＰＩ", "データ api"),
        ("청구서 합계", "합계"),
        ("מַחְשֵׁב", "מחשב"),
        ("100% of a_b\\c", "100% a_b\\c"),
        ("round   half-up", '"round half-up"'),
    ],
)
def test_a_search_finds_words_of_the_title_or_the_text_in_any_script_and_case(admin, draft, written, typed):
    draft(titled(written))
    draft(titled("In the text", background=written))
    draft(titled("Neither"))
    assert titles(admin, q=typed) == ["In the text", written]


def test_a_search_takes_wildcards_phrases_and_voiced_kana_literally(admin, draft):
    draft(titled("half round か"))
    for typed in ("%", "h_lf", '"round half"', "が", "half missing"):
        assert titles(admin, q=typed) == []


def test_a_search_follows_edits_finds_a_number_and_shows_the_line_that_matches(admin, draft):
    brief = draft(titled("Totals", background="About pears."))
    assert "About pears." in admin.get("/briefs", {"q": "pears"}).text
    set_text(admin.user, brief, titled("Totals", background="About plums."), "Totals", Revision.Kind.EDIT)
    assert titles(admin, q="pears") == []
    assert titles(admin, q="plums") == titles(admin, q=f"B-{brief.pk}") == ["Totals"]


def test_each_brief_has_one_state_and_archived_ones_must_be_asked_for(admin, project, draft):
    draft(titled("draft"))
    runs = {state: submit_text(admin.user, project, titled(state)) for state in State.values if state != "draft"}
    ask(runs["needs-a-person"], "plan")
    Job.objects.filter(pk=runs["stopped"].pk).update(state="stopped")
    Job.objects.filter(pk=runs["merged"].pk).update(state="finished")
    Brief.objects.filter(run=runs["archived"]).update(archived=True)
    for state in State.values:
        assert titles(admin, state=state) == [state]
    assert set(titles(admin)) == set(State.values) - {"archived"}
    assert "1 archived" in admin.get("/briefs", {"q": "archived"}).text


def test_filters_by_project_and_author_combine(admin, people, draft, secret):
    draft(titled("Theirs"), by=people.author.user)
    draft(titled("Mine"))
    draft(titled("Elsewhere"), project=secret)
    assert titles(admin, project="tally") == ["Mine", "Theirs"]
    assert titles(admin, author="admin") == ["Elsewhere", "Mine"]
    assert titles(admin, project="tally", author="admin") == ["Mine"]


def test_pages_hold_every_brief_once_in_a_number_of_queries_that_does_not_grow(people, admin, project, draft):
    def queries():
        people.author.get("/briefs?q=work")
        with CaptureQueriesContext(connection) as made:
            people.author.get("/briefs?q=work")
        return len(made)

    draft()
    few = queries()
    for number in range(55):
        submit_text(admin.user, project, titled(f"Number {number}"))
    assert queries() == few
    assert len({*titles(admin), *titles(admin, page=2)}) == 56


@pytest.mark.parametrize("query", ["page=x", "page=-1", "state=odd", "undo=" + "9" * 40, "undo=²", "q=%00", "q=%22"])
def test_odd_addresses_still_give_the_list(admin, draft, query):
    draft(titled(MARKUP))
    response = admin.get(f"/briefs?{query}")
    assert response.status_code == 200
    assert MARKUP not in response.text


def test_a_duplicate_is_a_new_draft_with_the_text_images_and_intended_citations(people, admin, project):
    brief = submit_text(admin.user, project, titled("Original")).brief
    image = Attachment.objects.create(project=project, name="a.png", media_type="image/png", content=b"")
    brief.attachments.add(image)
    Brief.objects.update(intended=["new.py"], archived=True)
    response = people.author.post(f"/briefs/{brief.pk}/duplicate")
    copy = Brief.objects.latest("pk")
    assert response.url == f"/briefs/{copy.pk}"
    assert (copy.text, copy.intended, list(copy.attachments.all())) == (brief.text, ["new.py"], [image])
    assert (copy.author, copy.run, copy.archived) == (people.author.user, None, False)


def test_archiving_twice_archives_once_keeps_the_filters_and_can_be_undone(people, draft):
    brief = draft()
    for _ in range(2):
        response = people.author.post(f"/briefs/{brief.pk}/archive?archived=1&page=1&q=work", follow=True)
    assert "Archived “Record the work”" in response.text
    assert (response.context["search"].q, response.context["rows"]) == ("work", [])
    assert people.author.post(f"/briefs/{brief.pk}/archive").url == f"/briefs/{brief.pk}"
    assert titles(people.author) == ["Record the work"]
