import json
import shlex

import pytest
import tomli_w

from tests.onboarding.conftest import GOOD
from tests.support.instance import AUTO, Run, eventually

NO_REPAIR = {"repair": {"result": {"summary": "The host has no compiler."}}}


def ran(trial):
    return [(each["name"], each["passed"]) for each in trial["attempts"]]


def writes(settings):
    text = tomli_w.dumps({"house_rules": ["Tests go in tests/."], **settings})
    return {"build": {"sh": f"printf %s {shlex.quote(text)} > trident.toml"}}


def test_green_settings_are_confirmed_and_then_move_into_the_repository(trident, onboarding, repo):
    settings = GOOD | {"checks": GOOD["checks"] | {"colour": 'test "$COLOUR" = green'}}
    project = onboarding(writes(settings), **AUTO)
    assert trident.api.get(project.path).status_code == 404

    ended = project.tries(settings=settings, variables={"COLOUR": "green"})
    assert (ended["state"], ended["commit"]) == ("green", repo.tip()), json.dumps(ended, indent=1)
    passing = [(name, True) for name in ("set-up", "built", "tests", "colour", "tests.test_sums")]
    assert ran(ended["trials"][0]) == [*passing, ("a test that does not exist", False)]
    assert project.settings["checks"] is None
    project.post("/file", 409)

    assert project.confirm(ended)["state"] == project.confirm(ended)["state"] == "confirmed"
    assert {key: project.settings[key] for key in settings} == settings

    run = Run(trident, project.post("/file", 201)["run"])
    assert project.post("/file", 201)["run"] == run.id
    run.decide("merge")
    run.merges()
    eventually(lambda: project.get()["handover"] == "done")
    assert [project.settings[key] for key in settings] == [None, None, None]
    assert "house_rules" in repo.show("trident.toml")


@pytest.mark.long
def test_the_confirmed_settings_stay_for_a_run_that_began_before_the_file(trident, onboarding):
    settings = {"checks": {"tests": "python3 -m unittest"}}
    file = writes(settings)["build"] | {"if": "house_rules"}
    project = onboarding({"build": [file, {"sh": "echo done > work.txt"}]})
    project.confirm(project.tries(settings=settings))
    older = trident.submit(project.project)
    older.decide("plan")
    older.asks("merge")

    run = Run(trident, project.post("/file", 201)["run"])
    run.decide("plan")
    run.decide("merge")
    run.merges()
    assert (project.get()["handover"], project.settings["checks"]) == ("waiting", settings["checks"])

    older.decide("merge")
    older.merges()
    eventually(lambda: project.get()["handover"] == "done")


@pytest.mark.long
def test_a_merged_file_with_other_commands_does_not_replace_the_green_ones(trident, onboarding):
    project = onboarding(writes({"checks": {"tests": "true"}}), **AUTO)
    project.confirm(project.tries(settings={"checks": {"tests": "python3 -m unittest"}}))
    run = Run(trident, project.post("/file", 201)["run"])
    run.decide("merge")
    eventually(lambda: project.get()["handover"] == "differs")
    assert project.settings["checks"] == {"tests": "python3 -m unittest"}


def test_settings_are_proposed_from_the_repository(onboarding, repo):
    repo.commit({"Makefile": "test:\n\tpython3 -m unittest\n"})
    ended = onboarding().tries()
    assert (ended["state"], ended["trials"][0]["origin"]) == ("green", "detected"), json.dumps(ended, indent=1)
    assert "make test" in ended["green"]["settings"]["checks"].values()
    assert ended["reasons"]["checks"]


def test_a_confirmation_is_refused_once_it_is_stale(trident, onboarding, repo):
    project, quick = onboarding(), {"checks": {"readme": "test -f README.md"}}
    replaced, ended = project.tries(settings=quick), project.tries(settings=quick)
    assert "newest" in project.confirm(replaced, 409)["detail"]

    repo.commit({"trident.toml": 'setup = "make"\n'})
    assert "changed too much" in project.confirm(ended, 409)["detail"]

    ended = project.tries(settings=quick)
    trident.api.patch(f"/projects/{project.project}", json={"settings": {"setup": "true"}})
    assert "settings have changed" in project.confirm(ended, 409)["detail"]

    ended = project.tries(settings=quick)
    repo.commit({"notes.txt": "The branch may move in ways that do not concern its commands.\n"})
    project.confirm(ended)
    # The file's set-up was not part of what was green.
    assert (project.settings["setup"], project.settings["checks"]) == ("", quick["checks"])


def test_what_failed_cannot_be_confirmed(onboarding):
    project = onboarding(NO_REPAIR)
    ended = project.tries(settings=GOOD | {"setup": "echo No compiler; exit 3"})
    assert (ended["state"], ended["green"]) == ("failed", None)
    assert [each["role"] for each in ended["trials"][0]["attempts"]] == ["setup", "repair"]
    assert "status 3" in ended["trials"][0]["problem"]
    assert "The host has no compiler." in ended["ending"]
    project.confirm(ended, 409)


def test_commands_for_one_test_and_for_formatting_are_left_out_unless_they_work(onboarding):
    project = onboarding(NO_REPAIR)
    checks = {"checks": {"tests": "python3 -m unittest"}}
    ended = project.tries(settings=checks | {"test_one": "python3 -m unittest # {test}", "format": "no-such {files}"})
    assert ended["trials"][0]["left_out"] == ["test_one", "format"]
    assert "does not run the one that is named" in ended["trials"][0]["problem"]
    assert ended["green"]["settings"] == checks
    project.confirm(ended)
    assert (project.settings["test_one"], project.settings["format"]) == (None, None)


@pytest.mark.long
def test_components_and_services_of_the_repositorys_own_file_are_tried(onboarding, repo):
    repo.commit({"api/__init__.py": "", "api/test_api.py": repo.show("tests/test_sums.py")})
    fetch = "python3 -c \"import os, urllib.request as r; r.urlopen(os.environ['SITE'])\""
    site = {"command": "python3 -m http.server $PORT", "port": 8100, "env": {"SITE": "http://127.0.0.1:{port}"}}
    api = {"paths": ["api/"], "checks": {"site": fetch}, "test_one": "cd api && python3 -m unittest {test}"}
    repo.commit({"trident.toml": tomli_w.dumps({"services": {"site": site}, "components": {"api": api}})})
    project = onboarding()
    ended = project.tries()
    assert ran(ended["trials"][0])[:2] == [("api: site", True), ("test_api", True)], json.dumps(ended, indent=1)

    project.confirm(ended)
    assert (project.settings["services"], project.settings["components"]) == (None, None)
    project.post("/file", 409)


def test_it_can_be_stopped(onboarding):
    project = onboarding()
    project.post(expect=201, settings={"checks": {"slow": "sleep 600"}})
    eventually(lambda: any(trial["attempts"] for trial in project.get()["trials"]))
    assert project.post("/stop")["state"] == "stopped"
    eventually(lambda: project.get()["trials"][0]["attempts"][0]["state"] == "stopped")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ({"settings": {"setup": "true"}}, "at least one check"),
        ({"settings": GOOD | {"merge_gate": "auto"}}, "not tried here"),
        ({"settings": GOOD, "variables": {"PATH": "/"}}, "sets PATH itself"),
        ({"settings": GOOD, "test": "--help"}, "name of one test"),
    ],
)
def test_bad_settings_are_refused(onboarding, body, problem):
    assert problem in onboarding().post(expect=422, **body)["detail"]
