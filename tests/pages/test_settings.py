import pytest

from tests.pages.records import fields, submit
from tests.support.instance import PYTHON
from tests.support.repository import Repository
from trident.projects.actions import change_project, learn_hosts
from trident.projects.keys import unseal
from trident.projects.models import Agent, Project

NEW_AGENT, NEW_PROJECT, TALLY = "/settings/new-agent", "/settings/new-project", "/settings/projects/tally"


def test_a_command_is_split_as_a_shell_would_and_shown_the_same_way(admin):
    line = f"{PYTHON} -c 'print(\"$HOME\")'"
    submit(admin, NEW_AGENT, name="own", kind="command", command=line)
    agent = Agent.objects.get()
    assert agent.command == [PYTHON, "-c", 'print("$HOME")']
    assert fields(admin.get(f"/settings/agents/{agent.pk}"))["command"] == line


@pytest.mark.parametrize(("line", "problem"), [("sh 'open", "no closing quotation"), ("no-such-tool", "was not found")])
def test_a_bad_command_is_named_and_kept(admin, line, problem):
    refused = submit(admin, NEW_AGENT, name="own", kind="command", command=line)
    assert (refused.status_code, fields(refused)["command"]) == (422, line)
    assert problem in refused.text


def test_a_key_is_never_sent_back_and_a_blank_keeps_it(admin):
    assert "dummy-key" not in submit(admin, NEW_AGENT, name="a b", command=PYTHON, api_key="dummy-key").text
    submit(admin, NEW_AGENT, name="claude", command=PYTHON, api_key="dummy-key")
    path = f"/settings/agents/{Agent.objects.get().pk}"
    assert "dummy-key" not in admin.get(path).text
    submit(admin, path, model="larger")
    agent = Agent.objects.get()
    assert (agent.model, unseal(agent.sealed_key)) == ("larger", "dummy-key")


def test_a_key_in_the_environment_is_offered_by_name_and_taken_only_for_its_kind(admin, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    page = admin.get(NEW_AGENT).text
    assert "ANTHROPIC_API_KEY" in page
    assert "dummy-key" not in page
    submit(admin, NEW_AGENT, name="unasked", command=PYTHON)
    submit(admin, NEW_AGENT, name="other", kind="codex", command=PYTHON, take_key="claude")
    submit(admin, NEW_AGENT, name="taken", command=PYTHON, take_key="claude")
    keys = {agent.name: agent.sealed_key and unseal(agent.sealed_key) for agent in Agent.objects.all()}
    assert keys == {"unasked": "", "other": "", "taken": "dummy-key"}


def test_an_agent_is_removed_only_once_no_project_names_it(admin, project):
    remove = f"/settings/agents/{Agent.objects.get().pk}/remove"
    submit(admin, TALLY, builder="forge")
    assert "named in the settings of tally" in admin.post(remove, follow=True).text
    submit(admin, TALLY, builder="")
    admin.post(remove)
    assert "No agent is ready" in admin.get(TALLY).text


def test_an_install_that_fails_says_why_beside_its_button(admin, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    row = admin.post("/settings/install/codex").text
    assert "needs npm" in row
    assert ">Install</button>" in row


def test_a_project_that_cannot_be_added_names_the_cause_and_keeps_the_form(admin, repo, tmp_path):
    broken = Repository.create(tmp_path / "broken", {"trident.toml": "checks = ["})
    for change, problem in [
        ({"source": str(tmp_path)}, "is not a git repository"),
        ({"base": "trunk"}, "There is no branch “trunk”"),
        ({"source": str(broken.path)}, "trident.toml is not valid TOML"),
        ({"checks": "tests: true\r\npytest"}, "Line 2: write"),
        ({"checks": "a: true\r\na: false"}, "already a check named"),
    ]:
        typed = {"name": "tally", "source": str(repo.path)} | change
        refused = submit(admin, NEW_PROJECT, **typed)
        assert problem in refused.text
        assert {name: fields(refused)[name] for name in typed} == typed
    assert not Project.objects.exists()


def test_settings_are_saved_and_a_blank_returns_to_the_default(admin, project):
    checks = "test:unit: npm run test:unit\r\n\r\nlint: echo a: b"
    submit(admin, TALLY, checks=checks, setup="one\r\ntwo", max_rounds="3", merge_gate="auto", reviewers=["forge"])
    assert Project.objects.get().chosen == {
        "checks": {"test:unit": "npm run test:unit", "lint": "echo a: b"},
        "setup": "one\ntwo",
        "max_rounds": 3,
        "merge_gate": "auto",
        "reviewers": ["forge"],
    }
    submit(admin, TALLY, checks="", setup="", max_rounds="", merge_gate="", reviewers=[])
    assert Project.objects.get().chosen == {}


def test_saving_leaves_alone_what_the_form_cannot_spell(admin, project):
    chosen = {"setup": "", "checks": {"tests": "cd app\nmake test"}}
    change_project(admin.user, project, settings=chosen)
    submit(admin, TALLY, silence="60")
    assert Project.objects.get().chosen == chosen | {"silence": 60}


@pytest.mark.parametrize(
    ("name", "value", "problem"), [("max_rounds", "0", "greater than"), ("allowed_hosts", "a/b", "is not a host")]
)
def test_a_bad_setting_is_named_and_kept(admin, project, name, value, problem):
    refused = submit(admin, TALLY, **{name: value})
    assert problem in refused.text
    assert fields(refused)[name] == value


def test_saving_keeps_a_host_that_set_up_added_while_the_page_was_open(admin, project):
    learn_hosts(project.pk, ["old.example:443"])
    form = fields(admin.get(TALLY))
    learn_hosts(project.pk, ["new.example:443"])
    admin.post(TALLY, form | {"allowed_hosts": "typed.example"})
    assert Project.objects.get().allowed_hosts == ["new.example:443", "typed.example:443"]
