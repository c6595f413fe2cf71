import pytest

from briefs.editor.pins import Pin
from reviewqueue.runs.models import Comment
from tests.pages.records import ask, at, attempt, built, fields, planned
from trident.jobs.actions import resume, stop
from trident.jobs.models import Hold
from trident.pipeline.actions import revise_run
from trident.pipeline.models import Attachment, CheckResult
from trident.projects.actions import note_tip


@pytest.fixture
def merge_card(new_run, repo):
    run = new_run()
    built(run, repo, {"work.txt": "done\n"})
    card = ask(run, "merge", **run.binding, flags=[])
    card.run = run
    return card


def test_a_decision_is_stored_at_once_and_only_its_maker_undoes_it_in_time(admin, people, new_run):
    card = planned(new_run())
    assert f"{at(card)}/undo" in admin.post(at(card), {"action": "approve"}, follow=True).text
    card.refresh_from_db()
    assert (card.state, card.job.holds.get().kind) == ("settled", Hold.Kind.UNDO)
    assert "too late to undo" in people.maintainer.post(f"{at(card)}/undo", follow=True).text

    assert admin.post(f"{at(card)}/undo").url == at(card)
    card.refresh_from_db()
    assert card.state == "open"
    admin.post(at(card), {"action": "approve"})
    card.job.holds.all().delete()
    assert "too late to undo" in admin.post(f"{at(card)}/undo", follow=True).text


@pytest.mark.parametrize("cookie", ["", "x", "-1", "9" * 5000])
def test_an_odd_cookie_confirms_nothing(admin, cookie):
    admin.cookies["decided"] = cookie
    assert "Undo" not in admin.get("/").text


def test_line_comments_go_with_a_request_for_changes_once_and_outlast_an_undo(admin, merge_card):
    place = {"commit": merge_card.run.head, "path": b"work.txt", "line": 1, "removed": False, "quote": "done"}
    Comment.objects.create(run=merge_card.run, person=admin.user, text="Say more.", **place)
    for _ in range(2):
        assert "1 line comment" in admin.get(at(merge_card)).text
        for _ in ("a tap", "its double"):
            assert admin.post(at(merge_card), {"action": "request_changes", "message": "Nearly."}).status_code == 302
        merge_card.refresh_from_db()
        assert merge_card.message == "Nearly.\n\nwork.txt:1\n> done\nSay more."
        assert "line comment" not in admin.get(at(merge_card)).text
        admin.post(f"{at(merge_card)}/undo")


@pytest.mark.parametrize(
    ("body", "field"), [({}, "message"), ({"questions": [{"text": "?", "options": []}]}, "answer_0")]
)
def test_acting_on_a_replaced_card_shows_the_new_one_with_what_was_typed(admin, new_run, body, field):
    run = new_run()
    old = planned(run)
    stop(admin.user, run)
    resume(admin.user, run)
    run.refresh_from_db()
    new = planned(run, summary="The newer plan.", **body)
    refused = admin.post(at(old), {"action": "approve", "message": "Mind the tests"})
    assert (refused.status_code, fields(refused)[field]) == (409, "Mind the tests")
    assert "The newer plan." in refused.text
    assert f'action="{at(new)}"' in refused.text
    assert not run.decisions.filter(state="settled").exists()


def test_a_plan_card_shows_what_a_person_changed_in_the_contract(admin, new_run):
    run = new_run()
    run = revise_run(admin.user, run, run.contract.model_copy(update={"spec": "Twice."}), source="")
    page = admin.get(at(planned(run))).text
    for said in ("By admin", "<span>+</span><code>SPEC: Twice.", "<span>-</span><code>SPEC: The work"):
        assert said in page


def test_a_card_renders_markdown_shows_the_briefs_images_and_says_when_its_quote_has_changed(
    admin, project, new_run, repo
):
    def spec_says(words):
        repo.commit({"spec.md": f"# Rounding\n\n{words}\n"})
        note_tip(project, project.remote.tips("main")["main"])

    spec_says("Round once.")
    run = new_run()
    pin = Pin(path="spec.md", heading="Rounding", commit=repo.tip()[:12], words="Round once.")
    image = Attachment.objects.create(project=project, name="shot.png", media_type="image/png", content=b"")
    contract = run.contract.model_copy(update={"spec": pin.as_text()})
    card = planned(revise_run(admin.user, run, contract, source="", attachments=[image.pk]), summary="Use `total`.")
    page = admin.get(at(card)).text
    assert "<code>total</code>" in page
    assert f'<img src="/attachments/{image.pk}"' in page
    assert "The quoted spec" not in page
    spec_says("Round twice.")
    assert "The quoted spec has changed" in admin.get(at(card)).text


@pytest.mark.parametrize(
    ("cause", "for_an_admin", "for_a_maintainer"),
    [
        ("breakdown", "Retry", "Retry"),
        ("rounds", "Allow more rounds", "Allow more rounds"),
        ("missing_program", "Open settings", "Retry"),
        ("agent", "Open settings", "Retry"),
        ("no_change", "Stop the run", "Stop the run"),
    ],
)
def test_a_stuck_card_ends_with_the_likeliest_way_on(admin, people, new_run, cause, for_an_admin, for_a_maintainer):
    card = ask(new_run(), "stuck", cause=cause, summary="It is stuck.")
    for client, likeliest in [(admin, for_an_admin), (people.maintainer, for_a_maintainer)]:
        choices = client.get(at(card)).text.partition('class="choices">')[2].partition("</div>")[0]
        button = choices.split("<kbd")[-2]
        assert "primary" in button
        assert button.endswith(f">{likeliest}")


def test_a_merge_card_shows_what_the_checks_left(admin, merge_card):
    check = attempt(merge_card.run, "check")
    CheckResult.objects.create(**merge_card.run.evidence(check, merge_card.run.head), name="tests", passed=True)
    image = check.artifacts.create(name="home.png", size=1, image_type="image/png", content=b"")
    report = check.artifacts.create(name="<b>.html", size=2048, content=b"")
    page = admin.get(at(merge_card)).text
    assert f'<img src="/artifacts/{image.pk}"' in page
    assert f'href="/artifacts/{report.pk}"' in page
    assert "&lt;b&gt;.html" in page


def test_everyone_may_try_a_change_and_a_maintainer_takes_it_over_and_hands_it_back(people, merge_card):
    run = f"/runs/{merge_card.job_id}"
    seen = people.viewer.get(at(merge_card)).text
    assert ("git fetch" in seen, "Take over" in seen) == (True, False)
    assert f"{run}/take-over" in people.maintainer.get(at(merge_card)).text
    people.maintainer.post(f"{run}/take-over")
    taken = people.maintainer.get(at(merge_card)).text
    assert "maintainer has taken this over" in taken
    assert f"{run}/hand-back" in taken


def test_stopping_from_a_stuck_card_keeps_the_message_and_opens_the_next_card(admin, new_run):
    stuck, following = ask(new_run(), "stuck", cause="no_change", summary="It is stuck."), planned(new_run())
    for _ in ("a tap", "its double"):
        assert admin.post(at(stuck), {"action": "stop", "message": "Try the other parser"}).url == at(following)
    stuck.job.refresh_from_db()
    assert (stuck.job.state, stuck.job.messages.get().text) == ("stopped", "Try the other parser")
    assert "Stopped “Record the work”" in " ".join(admin.get(at(following)).text.split())
    assert admin.post(at(following), {"action": "stop"}).status_code == 422


def test_a_stuck_card_that_someone_else_has_settled_stops_nothing(admin, people, new_run):
    card = ask(new_run(), "stuck", cause="settings", summary="It is stuck.")
    assert 'name="action" value="stop"' in admin.get(at(card)).text
    people.maintainer.post(at(card), {"action": "retry"})
    late = admin.post(at(card), {"action": "stop"})
    assert (late.status_code, "maintainer has already settled" in late.text) == (409, True)
    card.job.refresh_from_db()
    assert card.job.state == "active"
