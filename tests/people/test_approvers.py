import pytest
from django.core.exceptions import PermissionDenied

from briefs.actions import create_brief, set_text, submit_brief
from briefs.block import contract_from
from briefs.models import Revision
from tests.pages.records import ask, at, planned
from tests.people.steps import api_of
from tests.runs.test_taking_part import push_to
from tests.support.instance import AUTO, BRIEF, eventually
from tests.train.changes import forge, own_files, submit
from trident.jobs.actions import decide, stop
from trident.pipeline.models import Batch, Run
from trident.projects.actions import change_project, set_role
from trident.projects.models import Role
from trident.projects.settings import Approvers

RULES = "/settings/projects/tally/approvals"


def approve(name, card):
    return api_of(name).send("post", f"/decisions/{card.pk}", action="approve")


def needs(card):
    return api_of("viewer").send("get", f"/decisions/{card.pk}").json()["needs"]


def state_of(card):
    card.refresh_from_db()
    return card.state


def test_neither_the_writer_nor_the_submitter_approves_by_any_way(admin, project, people):
    set_role(admin.user, project, "author", Role.MAINTAINER)
    draft = create_brief(people.author.user, project, BRIEF)
    run = Run.objects.get(pk=submit_brief(admin.user, draft, contract_from(BRIEF)).pk)
    card, batch = planned(run), Batch.objects.create(project=project, kind=Batch.BATCH)
    batch.runs.add(run)
    admin.post(RULES, {"do": "author", "independent": "on"})

    page = admin.get(at(card)).text
    assert "someone other than admin and author" in page
    assert 'value="approve"' not in page
    assert "admin wrote this brief" in admin.post(at(card), {"action": "approve"}).text
    assert "admin wrote this brief" in admin.post(f"/batches/{batch.pk}/plans", {"decision": card.pk}, follow=True).text
    refused = api_of("author").send("post", f"/batches/{batch.pk}/approve", decisions=[card.pk]).json()["refused"]
    assert "author wrote this brief" in refused[0]["detail"]
    assert (approve("author", card).status_code, state_of(card)) == (403, "open")
    assert (approve("maintainer", card).status_code, state_of(card)) == (200, "settled")


def test_each_rule_needs_one_of_its_people_while_they_can_decide(admin, project, people, new_run):
    set_role(admin.user, project, "author", Role.MAINTAINER)
    for paths, person in [("billing/", "maintainer"), ("*.sql", "author"), ("docs/", "admin")]:
        admin.post(RULES, {"do": "add", "paths": paths, "people": person})
    card = ask(new_run(), "merge", head="0" * 40, flags=[], paths=["billing/pay.py", "db/schema.sql"])
    assert "maintainer, for billing/; and author, for *.sql" in approve("admin", card).json()["detail"]

    for _ in range(2):
        people.maintainer.post(at(card), {"action": "approve"})
    assert "Approved so far by maintainer." in admin.get(at(card)).text
    set_role(admin.user, project, "maintainer", Role.VIEWER)
    approve("author", card)
    assert "No one who can decide here" in admin.get(at(card)).text
    set_role(admin.user, project, "maintainer", Role.MAINTAINER)
    assert state_of(card) == "open"
    approve("maintainer", card)
    assert (state_of(card), card.approved_by, card.decided_by) == ("settled", ["author"], "maintainer")


def test_whoever_rewrote_anothers_draft_is_an_author_but_not_by_an_edit_that_was_never_submitted(
    admin, project, people
):
    change_project(admin.user, project, settings={"independent_approval": True})
    draft = create_brief(people.author.user, project, "An idea")
    set_text(people.maintainer.user, draft, BRIEF, "Rewritten", Revision.Kind.EDIT)
    card = planned(Run.objects.get(pk=submit_brief(people.author.user, draft, contract_from(BRIEF)).pk))
    set_text(admin.user, draft, f"{BRIEF} ", "Rewritten", Revision.Kind.EDIT)
    assert needs(card) == ["someone other than author and maintainer"]
    assert [approve(name, card).status_code for name in ("maintainer", "admin")] == [403, 200]


@pytest.mark.parametrize("order", [("maintainer", "author"), ("author", "maintainer"), ("maintainer", "admin")])
def test_pushed_commits_take_two_people_so_that_one_did_not_write_them(admin, project, people, order):
    set_role(admin.user, project, "author", Role.MAINTAINER)
    change_project(admin.user, project, settings={"independent_approval": True})
    draft = create_brief(people.author.user, project, BRIEF)
    run = submit_brief(people.author.user, draft, contract_from(BRIEF))
    Run.objects.filter(pk=run.pk).update(has_pushed_work=True)
    card = ask(Run.objects.get(pk=run.pk), "merge", head="0" * 40, flags=[], paths=["work.txt"])

    approve(order[0], card), approve(order[0], card)
    assert (state_of(card), card.approved_by) == ("open", [order[0]])
    assert "Needs two people" in admin.get(at(card)).text
    approve(order[1], card)
    assert state_of(card) == "settled"


def test_the_api_says_whose_approval_is_still_needed(admin, project, people, new_run):
    card = ask(new_run(), "merge", head="0" * 40, flags=[], paths=["billing/pay.py", "db/schema.sql"])
    assert needs(card) == []
    rules = [{"paths": ["billing/"], "people": ["maintainer"]}, {"paths": ["*.sql"], "people": ["admin", "author"]}]
    change_project(admin.user, project, settings={"approvers": rules})
    assert needs(card) == ["maintainer, for billing/", "admin or author, for *.sql"]
    approve("maintainer", card)
    assert needs(card) == ["admin or author, for *.sql"]
    approve("admin", card)
    assert (needs(card), state_of(card)) == ([], "settled")


def test_a_rule_for_a_folder_covers_a_submodule_of_that_name_and_any_path_to_it():
    rule = Approvers(paths=["billing/", "!billing/README.md"], people=["treasurer"])
    paths = ["billing", "two\nlines/billing/pay.py", "billing/README.md", "billing.py"]
    assert [rule.covers([path]) for path in paths] == [True, True, False, False]


def test_an_author_stops_a_job_of_their_own_but_decides_nothing_in_it(project, people):
    author = people.author.user
    batch = Batch.objects.create(project=project, kind=Batch.BATCH, author=author)
    card = ask(batch, "stuck", cause="agent")
    with pytest.raises(PermissionDenied):
        decide(author, card, "retry")
    stop(author, batch)
    assert state_of(card) == "withdrawn"


def test_a_rule_names_real_people_and_can_be_removed(admin, project, people):
    rule = {"paths": ["billing/"], "people": ["no-one"]}
    assert "no account" in api_of("admin").send("patch", "/projects/tally", settings={"approvers": [rule]}).text
    assert "gitignore" in admin.post(RULES, {"do": "add", "paths": "# a remark", "people": "admin"}).text
    made = change_project(admin.user, project, settings={"approvers": [rule | {"people": ["viewer"]}]})
    assert "viewer cannot decide here" in people.viewer.get(RULES).text
    assert (
        "No path needs" in admin.post(RULES, {"remove": made.settings.approvers[0].model_dump_json()}, follow=True).text
    )


@pytest.mark.long
def test_an_automatic_gate_stands_in_for_no_named_person(trident, repo):
    rules = [{"paths": ["billing/"], "people": ["admin"]}]
    trident.run(repo, approvers=rules, **AUTO).merges()
    run = trident.run(
        repo, {"build": {"sh": "echo more >> work.txt"}}, approvers=[rules[0] | {"paths": ["*.txt"]}], **AUTO
    )
    assert run.decide("merge")["subject"]["flags"] == []
    run.merges()


@pytest.mark.long
def test_an_automatic_gate_does_not_approve_its_own_admins_brief(trident, repo):
    run = trident.run(repo, independent_approval=True, **AUTO)
    assert (
        "wrote this brief" in trident.post(f"/decisions/{run.asks('plan')['id']}", {"action": "approve"}, 403)["detail"]
    )


@pytest.mark.long
def test_a_rule_that_comes_after_the_approval_holds_the_merge(trident, repo):
    """The run waits for its predecessor, which gives the time."""
    repo.commit({"billing/pay.txt": "A line that stays as it is.\n" * 5})
    moves = [{"if": "Move it", "sh": "mv billing/pay.txt pay.txt"}, {"sh": "echo first > work.txt"}]
    first = trident.run(repo, {"build": moves}, plan_gate="auto")
    body = {"brief": BRIEF.replace("Record the work", "Move it"), "after": [first.id]}
    run = type(first)(trident, trident.post(f"/projects/{first.project}/runs", body, 201)["id"], first.project)
    run.decide("merge")
    with trident.client("treasurer") as treasurer:
        trident.api.put(f"/projects/{run.project}/members/treasurer", json={"role": "maintainer"})
        run.configure(approvers=[{"paths": ["billing/"], "people": ["treasurer"]}])
        first.decide("merge")
        first.merges()
        card = f"/decisions/{run.asks('merge')['id']}"
        trident.post(card, {"action": "approve"}, 403)
        treasurer.post(card, json={"action": "approve"}).raise_for_status()
    run.merges()


@pytest.mark.long
def test_a_maintainer_cannot_merge_their_own_push_alone(trident, repo, origin):
    run = trident.run(origin, plan_gate="auto")
    first = run.asks("merge")
    run.configure(independent_approval=True)
    pushed = push_to(run, repo, {"theirs.txt": "x\n"}, on=run["branch"])
    eventually(lambda: run.open_decision() != first)
    card = run.asks("merge")
    assert card["subject"]["head"] == pushed
    with trident.client("pusher") as pusher:
        trident.api.put(f"/projects/{run.project}/members/pusher", json={"role": "maintainer"})
        pusher.post(f"/decisions/{card['id']}", json={"action": "approve"}).raise_for_status()
    assert "two people" in trident.api.get(f"/decisions/{card['id']}").json()["needs"][-1]
    run.decide("merge")
    run.merges()


@pytest.mark.long
def test_an_approval_that_has_not_landed_ends_with_its_givers_role(trident, repo):
    project = trident.project(repo, forge(own_files("ab")), plan_gate="auto")
    first = submit(trident, project, "a")
    run = submit(trident, project, "b", first)
    with trident.client("leaver") as leaver:
        trident.api.put(f"/projects/{project}/members/leaver", json={"role": "maintainer"})
        leaver.post(f"/decisions/{run.asks('merge')['id']}", json={"action": "approve"}).raise_for_status()
    trident.api.put(f"/projects/{project}/members/leaver", json={"role": None}).raise_for_status()
    first.decide("merge")
    first.merges()
    run.asks("merge")
    assert "b.txt" not in repo.files("main")
