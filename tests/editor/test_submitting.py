import shutil

from briefs.block import contract_from
from briefs.models import Brief
from tests.editor.tabs import FEES, Tab
from tests.pages.records import planned
from trident.pipeline.models import Run
from trident.projects.actions import add_project
from trident.projects.models import Agent


def submit(tab, text, course="start", **more):
    return tab.send("submit", tab.typed(text, **more), course=course).json()


def test_a_double_tap_starts_one_run(people):
    tab = Tab(people.author)
    assert submit(tab, FEES) == tab.send("submit").json() == {"run": f"/runs/{Run.objects.get().pk}"}
    assert [version.source for version in Run.objects.get().contracts.all()] == [FEES]


def test_a_missing_citation_blocks_until_it_is_marked_as_intended(people):
    tab, text = Tab(people.author), FEES.replace("fees.py", "feez.py")
    assert "tally/feez.py:2" in submit(tab, text)["refused"]
    assert Brief.objects.get().text == text
    assert "run" in submit(tab, text, intended=["tally/feez.py:2"])


def test_submitting_checks_the_newest_tip_and_names_a_rename(people, repo):
    repo.git("mv", "tally/fees.py", "tally/charges.py")
    repo.git("commit", "-m", "Rename")
    tab = Tab(people.author)
    assert "not on main" in submit(tab, FEES)["refused"]
    assert "Use <code>tally/charges.py:2</code>" in tab.lint(FEES).text


def test_a_remote_that_is_away_stops_neither_the_editor_nor_a_submit(people, repo):
    shutil.rmtree(repo.path)
    assert people.author.post("/editor/projects/tally/tip").json() == {"reached": False}
    assert "run" in submit(Tab(people.author), FEES)


def test_a_brief_is_kept_when_no_agent_is_ready(people):
    Agent.objects.all().delete()
    assert "No agent is ready" in submit(Tab(people.author), FEES)["refused"]
    assert Brief.objects.get().text == FEES


def test_a_run_changes_course_only_when_the_button_has_said_so(people):
    tab, changed = Tab(people.author), FEES.replace("10 days", "14 days")
    submit(tab, FEES)
    assert "changes its course" in submit(tab, changed)["refused"]
    assert Run.objects.get().version.number == 1
    submit(tab, changed, course="change")
    assert Run.objects.get().contract == contract_from(changed)


def test_a_tab_that_is_in_conflict_submits_neither_text(people):
    tab = Tab(people.author)
    tab.save(FEES)
    Tab(people.maintainer, Brief.objects.get()).save(FEES.replace("10", "12"))
    assert "Compare" in submit(tab, FEES.replace("10", "14"))["refused"]
    assert not Run.objects.exists()


def test_the_planners_contract_is_offered_once_it_is_the_runs_and_until_it_is_taken(people):
    tab, tighter = Tab(people.author), contract_from(FEES.replace("10 days", "10 working days"))
    tab.save(FEES)
    submit(tab, FEES)
    run = Run.objects.get()
    proposal = run.next_version(tighter, "", "forge")
    proposal.save()
    planned(run, proposal)
    assert "tighter contract" not in tab.lint(FEES).text
    Run.objects.update(version=proposal)
    assert "tighter contract" in tab.lint(FEES).text
    assert tab.post("adopt").json()["source"] == tighter.as_text()
    assert "tighter contract" not in tab.lint(tighter.as_text()).text


def test_overlap_names_another_open_brief_and_never_the_brief_itself(people):
    first = Tab(people.author)
    pk = first.save(FEES)["brief"]
    assert "overlaps" not in first.lint(FEES).text
    assert f"Open B-{pk}" in Tab(people.author).lint(FEES).text
    Brief.objects.update(archived=True)
    assert "overlaps" not in Tab(people.author).lint(FEES).text


def test_a_run_starts_only_in_the_project_that_the_tab_shows(people, admin, repo):
    add_project(admin.user, name="other", source=str(repo.path))
    tab = Tab(admin)
    tab.save(FEES)
    other = Tab(admin, Brief.objects.get(), project="other")
    other.save(FEES + "\nMore")
    other.save(FEES)
    assert "moved to other" in tab.send("submit", course="start").json().get("refused", "")
    assert not Run.objects.exists()
