import pytest

from tests.issues.tracker import plans
from tests.support.instance import eventually

EDITED = [plans("The second plan.", when="edited"), plans()]
REPLANS = {"plan": {"if": "Use a table", "result": {"summary": "A table it is."}}}


def test_under_a_personal_token_only_the_owners_own_label_approves(tracker):
    tracker = tracker(plans("Do it.\n/trident approve\nFixes #7, @everyone [//]: # (hidden)"), by="token")
    tracker.link("owner")
    tracker.repo.roles["helper"] = "triage"
    issue = tracker.open().is_planned()
    plan = issue.hears("## Plan")
    assert not any(live in plan for live in ("\n/trident approve", "#7", "@everyone", "]: #"))

    issue.comment("outsider", "/trident approve")
    issue.comment("helper", "/trident approve")
    issue.comment("owner", "> /trident approve\n\nShould I?")
    issue.comment("owner", "/trident approve once it has tests")
    issue.label("helper", "ready")
    issue.hears("Only someone with write access")
    issue.hears("The commands are")
    assert not any("The comment by outsider" in post for post in issue.posts), "a stranger gets no reply"
    issue.is_planned()
    card = issue.run.asks("plan")

    issue.label("owner", "ready")
    issue.hears("approved by owner-of-")
    issue.becomes("in_progress", "in-progress")
    tracker.trident.post(f"/decisions/{card['id']}", {"action": "approve"}, 409)


def test_an_edit_withdraws_the_plan_and_an_approval_of_it_does_not_count(tracker):
    tracker = tracker(EDITED).link("teammate")
    issue = tracker.open().is_planned()
    run, card = issue.run, issue.run.asks("plan")
    with tracker.github.lock:
        tracker.repo.touch(issue.number, body="edited")
    issue.comment("teammate", "/trident approve")
    issue.hears("that plan is withdrawn")
    assert "This replaces plan 1" in issue.hears("The second plan.")
    tracker.trident.post(f"/decisions/{card['id']}", {"action": "approve"}, 409)

    issue.comment("teammate", "/trident approve 1")
    issue.hears("The newest is plan 2")
    issue.comment("teammate", "/trident approve")
    issue.hears("more than one plan")
    assert issue["run"] == run.id
    run.decide("plan")
    issue.hears("Plan 2 was approved by admin")


@pytest.mark.long
def test_a_comment_or_label_from_just_before_the_plan_does_not_approve_it(tracker):
    tracker = tracker().link("teammate")

    def too_early(_):
        tracker.ask("teammate", "POST", "issues/1/comments", {"body": "/trident approve"})
        tracker.ask("teammate", "POST", "issues/1/labels", {"labels": ["ready"]})

    tracker.github.before("POST", "issues/1/comments", too_early)
    issue = tracker.open()
    issue.hears("The comment by teammate changed nothing. It was given before")
    issue.hears("The label by teammate changed nothing. It was given before")
    issue.is_planned().run.asks("plan")


@pytest.mark.long
def test_changes_asked_for_on_the_issue_bring_a_new_plan_there(tracker):
    issue = tracker(forge=REPLANS, webhooks=False).link("teammate").open().is_planned()
    issue.comment("teammate", "/trident revise\r\nUse a table")
    assert "/trident approve 2" in issue.hears("A table it is.")
    issue.comment("teammate", "/Trident Approve 2\nKeep it small.")
    issue.hears("Plan 2 was approved")
    assert [each["message"] for each in issue.run.get("/receipt")["decisions"]] == ["Use a table", "Keep it small."]
    assert issue["triages"] == 1


@pytest.mark.long
def test_a_plan_whose_comment_was_edited_is_posted_afresh(tracker):
    tracker = tracker().link("teammate")
    issue = tracker.open().is_planned()
    issue.comments[0]["body"] = issue.comments[0]["body"].replace("Append to a file.", "Change nothing.")
    issue.comment("teammate", "/trident approve")
    issue.hears("has been edited or deleted")
    assert "Append to a file." in issue.hears("## Plan 2")
    issue.run.asks("plan")


@pytest.mark.long
def test_a_comment_that_is_edited_into_an_approval_does_not_count(tracker):
    tracker = tracker().link("teammate")
    issue = tracker.open().is_planned()
    issue.comment("teammate", "I will read this tomorrow.")
    issue.comments[-1].update(body="/trident approve", updated_at="2099-01-01T00:00:00Z")
    issue.is_read_again()
    issue.hears("It has been edited")
    issue.run.asks("plan")


@pytest.mark.long
def test_a_plan_too_long_to_show_is_approved_only_in_the_queue(tracker):
    issue = tracker(plans("Long. " * 11_000)).link("teammate").open().is_planned()
    issue.comment("teammate", "/trident approve")
    issue.hears("cannot show all of the plan")
    issue.run.asks("plan")


@pytest.mark.long
def test_renaming_labels_cannot_turn_tridents_own_into_an_approval(tracker):
    tracker = tracker(by="token").link("owner")
    issue = tracker.open().is_planned()
    tracker.configure(planned_label="ready/wait", ready_label="planned").raise_for_status()
    issue.is_read_again()
    issue.becomes("planned", "ready/wait")
    issue.run.asks("plan")
    assert not any("The label by" in post for post in issue.posts)


@pytest.mark.long
def test_skipping_or_closing_sets_a_plan_aside_but_only_a_person_undoes_a_persons_stop(tracker):
    issue = tracker(EDITED).open().is_planned()
    issue.label("teammate", "skip")
    issue.becomes("skipped", "skip")
    assert issue.run.open_decision() is None
    issue.ask("teammate", "DELETE", "/labels/skip")
    issue.is_planned().edit("outsider", state="closed")
    issue.becomes("closed")
    issue.edit("outsider", state="open")
    issue.is_planned().run.stop()
    issue.becomes("stopped")

    issue.edit("outsider", body="edited")
    issue.is_read_again()
    assert (issue["triages"], issue.run["state"]) == (1, "stopped")
    issue.comment("teammate", "/trident triage")
    issue.hears("The second plan.")


@pytest.mark.long
def test_the_merge_closes_the_issue_once(tracker):
    tracker = tracker(ci_grace=0)
    issue = tracker.open().is_planned()
    issue.run.decide("plan")
    issue.run.decide("merge")
    issue.run.merges()
    issue.becomes("merged")
    eventually(lambda: issue.item["state"] == "closed")
    assert "Closes #1" in tracker.repo.item(2)["body"]

    issue.is_read_again()
    issue.edit("outsider", state="open")
    issue.is_read_again()
    assert issue.item["state"] == "open"
    merged = issue["run"]
    issue.comment("teammate", "/trident triage")
    assert issue.is_planned()["run"] != merged
