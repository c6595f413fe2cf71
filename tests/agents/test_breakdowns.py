"""Whatever goes wrong between the real CLIs and their model is a fault, never a result."""

import pytest

from tests.agents.conftest import Agent
from tests.support.model_server import Cut, Decline, Error, Result, Say, Shell, in_turn
from trident.agents.schemas import Malformed, ReviewResult, parse_result

APPROVAL = Result({"fixes": [{"id": "F1", "met": True, "evidence": "a.py:1"}], "findings": []})
NO_CREDIT = {
    "claude": Error(400, "Your credit balance is too low to access the Anthropic API.", "invalid_request_error"),
    "codex": Error(429, "You exceeded your current quota", "insufficient_quota"),
    "gemini": Error(429, "Your project has exceeded its monthly spending cap.", "RESOURCE_EXHAUSTED"),
}
TOO_LONG = {
    "claude": Error(400, "prompt is too long: 250000 tokens > 200000 maximum", "invalid_request_error"),
    "codex": Error(400, "Your input exceeds the context window of this model", "context_length_exceeded"),
    "gemini": Error(400, "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."),
}
USED_UP = {
    "claude": Error(429, "Used up", "rate_limit_error", {"retry-after": "3600"}),
    "codex": Error(429, "Used up", "usage_limit_reached"),
    "gemini": Error(429, "Used up. Please retry in 3600s.", "RESOURCE_EXHAUSTED"),
}
OWN_CAP = "You have reached your specified workspace API usage limits. You will regain access on 2030-02-01."
TIER_CAP = "You have reached your API usage limits: your organization has crossed its monthly API usage threshold."
NO_CREDITS = {"x-codex-rate-limit-reached-type": "workspace_member_credits_depleted"}


def review(agent, *steps):
    return agent.run(in_turn(*steps), schema=ReviewResult, writes=False)


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        pytest.param(Error(401, "Invalid key", "authentication_error"), "auth", id="401"),
        pytest.param(Error(500), "passing", id="500"),
        pytest.param(Error(429, "Slow down", "rate_limit_error"), "passing", id="429", marks=pytest.mark.long),
        pytest.param(Error(529, "Overloaded", "overloaded_error"), "passing", id="529", marks=pytest.mark.long),
        pytest.param(Error(404, "No such model", "not_found_error"), "crashed", id="404", marks=pytest.mark.long),
        pytest.param(Cut(APPROVAL), "passing", id="cut stream"),
        pytest.param(Say("Looks good to me."), "no_result", id="prose"),
        pytest.param(NO_CREDIT, "credit", id="no credit"),
        pytest.param(TOO_LONG, "context", id="too long"),
        pytest.param(USED_UP, "limit", id="usage limit"),
    ],
)
def test_a_breakdown_is_named_after_few_requests(agent, step, kind):
    outcome = review(agent, step.get(agent.kind, step["claude"]) if isinstance(step, dict) else step)

    assert outcome.reply.result is None
    assert outcome.reply.fault.kind == kind, outcome.reply.fault
    assert 1 <= len(outcome.requests) <= 8


@pytest.mark.long
@pytest.mark.parametrize(
    ("cli", "step", "kind"),
    [
        ("claude", Error(400, OWN_CAP, "invalid_request_error"), "credit"),
        ("claude", Error(429, TIER_CAP, "rate_limit_error"), "credit"),
        ("claude", Error(400, "This organization has been disabled.", "invalid_request_error"), "auth"),
        ("claude", Error(413, "Request exceeds the maximum size", "request_too_large"), "context"),
        ("claude", Say("And then", stop_reason="max_tokens"), "context"),
        ("codex", Error(429, "Capped", "project_spend_limit_exceeded"), "credit"),
        ("codex", Error(429, "Used up", "usage_limit_reached", NO_CREDITS), "credit"),
        ("codex", Error(429, "Not in this plan", "usage_not_included"), "credit"),
        ("opencode", Error(400, OWN_CAP, "invalid_request_error"), "credit"),
        ("opencode", Error(200, "Overloaded", "overloaded_error"), "passing"),
    ],
)
def test_a_failure_is_named_by_its_cause_where_its_status_misleads(cli, step, kind, tmp_path):
    assert review(Agent(cli, tmp_path), step).reply.fault.kind == kind


@pytest.mark.long
def test_an_answer_that_the_vendor_declines_is_not_waited_out_like_an_outage(agent):
    fault = review(agent, Decline()).reply.fault
    assert fault.kind in ("crashed", "no_result"), fault


def test_an_invalid_result_is_never_a_verdict(agent):
    reply = review(agent, Result({"fixes": [{"id": "F1", "met": "maybe", "evidence": ""}]})).reply

    # Claude Code checks the schema itself; the others leave that to us.
    assert reply.fault.kind == "no_result" if agent.kind == "claude" else reply.result
    with pytest.raises(Malformed):
        parse_result(ReviewResult, reply.result, ["F1"])


def test_quoting_an_error_or_an_event_is_neither(agent):
    event = '{"type":"turn.failed","error":{"message":"Quota exceeded"}}'
    quotes = f"You've hit your usage limit. Credit balance is too low. API Error: 401\n{event}"
    agent.plant({"quotes.txt": quotes})

    assert review(agent, Shell("cat quotes.txt; cat quotes.txt >&2"), APPROVAL).reply.result == APPROVAL.data
    assert review(agent, Say(quotes)).reply.fault.kind == "no_result"


def test_one_failed_request_is_retried(agent):
    steps = iter([Error(500), APPROVAL])
    assert agent.run(lambda _: next(steps), schema=ReviewResult).reply.result == APPROVAL.data
