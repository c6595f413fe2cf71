from tests.pages.conftest import admin  # noqa: F401
from tests.pages.records import fields, submit
from tests.support.instance import PYTHON
from trident.projects.models import Agent

NEW_AGENT = "/settings/new-agent"


def test_tuning_is_saved_shown_the_same_way_and_applied_by_role(admin, tmp_path):  # noqa: F811
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "SKILL.md").touch()
    servers = f"docs: $TOKEN https://docs.example.com/mcp\r\nlocal: {PYTHON} -c 'a b'"
    tuning = {
        "model": "usual",
        "effort": "high",
        "build_model": "small",
        "review_effort": "max",
        "mcp_servers": servers,
    }
    submit(admin, NEW_AGENT, name="tuned", command=PYTHON, skills=f"{tmp_path}\r\n", access="subscription", **tuning)

    agent = Agent.objects.get()
    page = admin.get(f"/settings/agents/{agent.pk}")
    assert {name: fields(page)[name] for name in tuning} == tuning
    assert "trident agent login tuned" in page.text
    profiles = [agent.profile_for(role) for role in ("plan", "fix", "review")]
    assert [(each.model, each.effort) for each in profiles] == [("usual", "high"), ("small", "high"), ("usual", "max")]
    assert [skill.name for skill in agent.profile.skills] == ["one", "two"]
    assert {"docs.example.com:443", "api.anthropic.com:443"} <= agent.hosts
    agent.sign_in = "folder"
    outsiders = agent.profile_for("plan", unvetted=True)
    assert (outsiders.sign_in, outsiders.servers, agent.upstream()) == (None, (), None)


def test_opencodes_key_does_not_follow_a_model_to_another_provider(admin):  # noqa: F811
    submit(admin, NEW_AGENT, name="open", kind="opencode", command=PYTHON, model="openai/large", api_key="dummy-key")
    agent = Agent.objects.get()

    assert agent.vendor == "openai"
    assert "Enter the key again" in submit(admin, f"/settings/agents/{agent.pk}", model="google/large").text


def test_an_agent_that_leaves_a_gateway_for_a_subscription_forgets_the_gateways_key(admin):  # noqa: F811
    submit(admin, NEW_AGENT, name="moved", command=PYTHON, base_url="https://models.example.com", api_key="dummy-key")
    submit(admin, f"/settings/agents/{Agent.objects.get().pk}", access="subscription", base_url="")

    assert (Agent.objects.get().subscribes, Agent.objects.get().sealed_key) == (True, "")
