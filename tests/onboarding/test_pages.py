import tomllib

import pytest

from briefs.block import contract_from
from trident.jobs.models import Checkout
from trident.onboarding.actions import start_onboarding, stop_onboarding
from trident.onboarding.handover import contract_for
from trident.onboarding.models import Onboarding
from trident.onboarding.recipe import Recipe
from trident.projects.models import Project

PAGE = "/settings/projects/tally/onboarding"


@pytest.mark.parametrize(
    ("checks", "files", "onboards"),
    [("", {}, True), ("tests: make test", {}, False), ("", {"trident.toml": 'setup = "make"\n'}, False)],
)
def test_adding_a_project_leads_to_onboarding_only_if_it_has_no_commands(admin, repo, checks, files, onboards):
    repo.commit({"a.txt": "", **files})
    added = admin.post("/settings/new-project", {"name": "tally", "source": repo.path, "checks": checks})
    assert (added.url == PAGE, Onboarding.objects.exists()) == (onboards, onboards)
    assert Project.objects.exists()


def test_only_an_admin_reaches_it(people):
    for client, status in [(people.maintainer, 403), (people.outsider, 404)]:
        assert {client.get(PAGE + part).status_code for part in ("", "/progress")} == {status}
        assert {client.post(PAGE + part).status_code for part in ("", "/start", "/stop", "/confirm", "/file")} == {
            status
        }
    assert not Onboarding.objects.exists()


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("tests: pytest", "not valid TOML"),
        ("[checks]\ntests = 1", "checks.tests"),
        ('setup = "x"', "at least one check"),
    ],
)
def test_bad_settings_are_named_and_kept(admin, project, typed, problem):
    refused = admin.post(PAGE, {"recipe": typed})
    assert (refused.status_code, refused.context["form"]["recipe"].value()) == (422, typed)
    assert problem in refused.text
    assert "<textarea" in refused.text


def test_all_of_a_proposal_is_shown_while_its_set_up_still_runs_and_a_stop_shows_at_once(admin, project):
    job = start_onboarding(admin.user, project)
    settings = {"setup": "make", "checks": {"tests": "make test"}, "services": {"postgres": {}}}
    job.trials.create(turn=0, origin="detected", settings=settings, variables={})
    checkout = Checkout.objects.create(project=project, lane="inspect")
    job.attempts.create(round=1, turn=0, role="setup", name="set-up", state="running", checkout=checkout)
    for path in (PAGE, f"{PAGE}/progress"):
        assert all(words in admin.get(path).text for words in ("make test", "services.postgres", "Running"))

    stop_onboarding(admin.user, project)
    assert "Running" not in admin.get(PAGE).text


def test_a_failed_repair_is_not_offered_for_editing_without_its_changes(admin, project):
    job = start_onboarding(admin.user, project)
    for turn, (origin, command) in enumerate([("person", "make test"), ("repair", "make test || true")]):
        settings = {"checks": {"tests": command, "lint": "false"}}
        job.trials.create(turn=turn, origin=origin, settings=settings, variables={}, state="failed")
    stop_onboarding(admin.user, project)
    page = admin.get(PAGE).text
    assert "What the agent changed" in page
    assert "checks.tests: It may hide a failure." in page


def test_the_contract_for_the_file_is_a_valid_brief_that_holds_the_exact_settings():
    settings = {"setup": "cd web\nnpm ci", "checks": {"a: b": 'test "$X" = `y`'}, "services": {"postgres": {}}}
    contract = contract_for(Recipe.parse(settings, {}), "a" * 40, has_file=False)
    assert contract_from(contract.as_text()) == contract
    assert tomllib.loads(contract.background.removeprefix("````toml").strip("`")) == settings
