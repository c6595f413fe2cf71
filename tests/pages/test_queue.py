from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.pages.records import MARKUP, ask, at, attempt, built, fields, planned
from tests.support.instance import BRIEF
from trident.jobs.actions import decide, stop
from trident.jobs.models import Hold, Job
from trident.pipeline.models import Review


def reviewed(run, vendor, said="Seen."):
    rulings = [{"id": "F1", "met": True, "evidence": said}]
    facts = run.evidence(attempt(run, "review", result={"fixes": rulings, "findings": []}), run.head)
    return Review.objects.create(**facts, reviewer=vendor, vendor=vendor, summary=said, rulings=rulings, passed=True)


def one_of_each(admin, new_run):
    planned(new_run())
    attempt(new_run(), state="running")
    new_run().holds.create(kind=Hold.Kind.CAPACITY, reason="Waiting for a free place.")
    decide(admin.user, planned(new_run()), "park")
    stop(admin.user, new_run())
    Job.objects.filter(pk=new_run().pk).update(state=Job.State.FINISHED)


def test_the_queue_lists_decisions_then_what_runs_is_parked_was_stopped_and_merged(admin, new_run):
    one_of_each(admin, new_run)
    old = new_run(BRIEF.replace("Record the work", "Last week's"))
    Job.objects.filter(pk=old.pk).update(state=Job.State.FINISHED, changed=timezone.now() - timedelta(days=7))
    page = admin.get("/").text
    said = ["Needs you", "Planning: forge", "a free place", "Parked by admin", "Stopped.", "Merged today"]
    assert sorted(said, key=page.index) == said
    assert "Last week" not in page


@pytest.mark.parametrize("path", ["/", "/runs"])
def test_a_list_makes_no_query_for_each_row_and_reads_no_log(admin, people, new_run, path):
    counts = []
    for _ in range(2):
        one_of_each(admin, new_run)
        with CaptureQueriesContext(connection) as queries:
            people.maintainer.get(path)
        counts.append(len(queries))
        assert not [query for query in queries if '."log"' in query["sql"]]
    assert counts[1] <= counts[0]


def test_deciding_opens_the_next_card_and_a_double_tap_acts_once(admin, new_run):
    first, second, third = (planned(new_run()) for _ in range(3))
    for _ in range(2):
        assert admin.post(at(second), {"action": "request_changes", "message": "One\r\ntwo"}).url == at(third)
    assert second.job.events.filter(kind="decided").get().data["message"] == "One\ntwo"
    assert admin.post(at(third), {"action": "park"}).url == at(first)
    assert admin.post(at(first), {"action": "approve"}).url == "/"


def test_acting_too_late_says_who_or_why_and_keeps_what_was_typed(admin, people, new_run):
    settled, withdrawn = planned(new_run()), planned(new_run())
    decide(admin.user, settled, "approve")
    stop(admin.user, withdrawn.job)
    for card, why in [(settled, "admin has already settled"), (withdrawn, "was withdrawn")]:
        late = people.maintainer.post(at(card), {"action": "request_changes", "message": "Not so fast"})
        assert (late.status_code, fields(late)["message"]) == (409, "Not so fast")
        assert why in late.text
        assert 'class="closed"' in late.text


@pytest.mark.parametrize(
    ("sent", "problem"),
    [
        ({"action": "request_changes", "message": ""}, "Say what should change"),
        ({"action": "request_changes", "message": "x" * 20_001}, "at most 20,000"),
        ({"message": "Sent with no button"}, "decision offers"),
    ],
)
def test_a_reply_that_is_refused_leaves_the_card_open(admin, new_run, sent, problem):
    card = planned(new_run())
    refused = admin.post(at(card), sent)
    assert (refused.status_code, fields(refused)["message"]) == (422, sent["message"])
    assert problem in refused.text
    card.refresh_from_db()
    assert card.state == "open"


def test_an_option_and_free_text_make_one_answer(admin, new_run):
    card = planned(new_run(), questions=[{"text": "Which?", "options": ["Tabs", "Spaces"]}])
    assert admin.post(at(card), {"option_0": "2"}).status_code == 422
    admin.post(at(card), {"option_0": "0", "answer_0": "Eight wide"})
    card.refresh_from_db()
    assert (card.action, card.message) == ("answer", "Tabs\nEight wide")


def test_a_plan_card_names_a_fix_that_no_step_serves(admin, new_run):
    brief = BRIEF.replace("FIXES: Write", "FIXES:\n- Say so in the README. (G1)\n- (G1) Write")
    assert "No step serves F2" in admin.get(at(planned(new_run(brief)))).text
    assert "No step" not in admin.get(at(planned(new_run()))).text


def test_a_plan_card_shows_the_change_to_the_contract_that_approving_would_accept(admin, new_run):
    run = new_run()
    proposal = run.next_version(run.contract.model_copy(update={"spec": "Something less."}), "", "forge")
    proposal.save()
    page = admin.get(at(planned(run, proposal))).text
    assert "<span>+</span><code>SPEC: Something less." in page
    assert "proposes" not in admin.get(at(planned(new_run()))).text


def test_a_merge_card_owns_up_to_one_vendor_an_unknown_cost_and_no_push(admin, new_run, repo):
    run = new_run()
    built(run, repo, {"work.txt": "done\n"})
    reviewed(run, "a")
    card = ask(run, "merge", **run.binding, flags=[{"text": "Changes the CI.", "paths": ["ci.yml"]}])
    page = admin.get(at(card)).text
    for said in ("only one vendor", "Cost unknown", "Not pushed", "Changes the CI.", "No check has run", run.head):
        assert said in page

    run.attempts.filter(pk=reviewed(run, "b").attempt_id).update(cost_usd=1.5)
    run.pushed = run.head
    run.save()
    page = admin.get(at(card)).text
    assert "At least $1.50" in page
    assert "Pushed to" in page
    assert "only one vendor" not in page


def test_an_old_merge_card_shows_its_own_commit_and_none_of_the_newer_work(admin, new_run, repo):
    run = new_run()
    built(run, repo, {"work.txt": "first try\n"})
    card = ask(run, "merge", **run.binding, flags=[])
    decide(admin.user, card, "request_changes", "Again")
    built(run, repo, {"work.txt": "second try\n"})
    reviewed(run, "a", "About the second.")
    assert "About the second." not in admin.get(at(card)).text
    diff = admin.get(f"{at(card)}/diff").text
    assert ("first try" in diff, "second try" in diff, "newer commit" in diff) == (True, False, True)


def test_markup_from_people_and_agents_stays_text(admin, new_run, repo):
    runs = [new_run(BRIEF.replace("the work", f"the {MARKUP} work").replace("a line", MARKUP)) for _ in range(4)]
    step = {"text": MARKUP, "fixes": ["F1"], "files": [MARKUP]}
    built(runs[0], repo, {MARKUP: MARKUP})
    reviewed(runs[0], MARKUP, MARKUP).findings.create(kind="note", file=MARKUP, text=MARKUP, blocks=False)
    tried = attempt(runs[0], name=MARKUP, log=MARKUP, input=MARKUP, detail=MARKUP, refused_hosts=[MARKUP])
    cards = [
        ask(runs[0], "merge", **runs[0].binding, flags=[{"text": MARKUP, "paths": [MARKUP]}]),
        planned(runs[1], summary=MARKUP, risks=[MARKUP], steps=[step]),
        planned(runs[2], questions=[{"text": MARKUP, "options": [MARKUP]}]),
        ask(runs[3], "stuck", cause="rounds", summary=MARKUP, detail=MARKUP),
    ]
    tabs = [f"/runs/{runs[0].pk}/{tab}" for tab in ("diff", "contract", "receipt", f"attempts/{tried.pk}")]
    pages = [admin.get(path) for path in ["/", "/runs", f"/runs/{runs[1].pk}", *tabs, *map(at, cards)]]
    pages += [admin.post(at(cards[3]), {"action": "retry", "message": MARKUP}, follow=True), admin.get(at(cards[3]))]
    for page in pages:
        assert "&lt;script&gt;" in page.text, page.request
        assert MARKUP not in page.text, page.request
