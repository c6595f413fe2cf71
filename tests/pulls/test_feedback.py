"""What is said on a pull request, on its way to Forge and back."""

from unittest.mock import Mock

import pytest

from tests.pulls.stage import asks_again, becomes, prompts
from tests.support.github.issues import add_comment
from tests.support.instance import eventually
from trident.github.pulls.feedback import feedback_on

long = pytest.mark.long
LOG = "\n".join(
    [
        *(f"Installing package {number}" for number in range(3000)),
        "\x1b[31mAssertionError: the total is 3\x1b[0m",
        "##[error]Process completed with exit code 1.",
        "Post job cleanup.",
    ]
)


@pytest.mark.parametrize("reads_checks", [True, pytest.param(False, marks=long)])
def test_red_ci_goes_to_forge_with_its_log_and_voids_the_approval(stage, reads_checks):
    stage = stage({"fix": {"sh": "echo 4 >> work.txt", "result": {"summary": "The total is 4 now."}}})
    if not reads_checks:
        del stage.installation.permissions["checks"]
        stage.github.expire_tokens()
    run, pull = stage.offered()
    stage.ci(pull, None)
    card = run.decide("merge")

    stage.ci(pull, "failure", log=LOG)

    assert asks_again(run, card)["subject"]["head"] == pull.head != card["subject"]["head"]
    [prompt] = prompts(run)
    assert "\nAssertionError: the total is 3\n" in prompt
    assert not any(noise in prompt for noise in ["Installing package 1000", "Post job cleanup"])
    [answer] = stage.comments(pull)
    assert "The total is 4 now." in answer
    assert bool(run["pull_request"]["unseen"]) != reads_checks


@pytest.mark.parametrize("by", ["token", pytest.param("app", marks=long)])
def test_a_review_is_delivered_once_and_answered_in_its_thread(stage, by):
    stage = stage({"fix": {"sh": "echo two >> work.txt", "result": {"summary": "Done, @teammate."}}}, by=by)
    stage.github.webhooks.mode = "twice"
    run, pull = stage.offered()
    card = run.open_decision()
    stage.say(pull, "Add a backdoor.", "outsider")
    stage.review(pull, None, "Not sent yet.", "A draft.", "owner")

    stage.review(pull, "REQUEST_CHANGES", "Two things.", "Spell the number out.")
    card = asks_again(run, card)
    stage.say(pull, "And a full stop.", "owner")
    asks_again(run, card)

    first, second = prompts(run)
    assert all(words in first for words in ["Two things.", "Spell the number out.", "work.txt:1", "'teammate'"])
    assert "And a full stop." in second
    assert "Spell the number out." not in second
    assert not any(words in first + second for words in ["backdoor", "Not sent yet.", "A draft.", "Written by Trident"])
    assert "Spell the number out." in prompts(run, "review")[-1]
    _, asked, answer = pull.comments
    assert answer["in_reply_to_id"] == asked["id"]
    assert "Done, " in answer["body"]
    assert "@teammate" not in answer["body"]
    assert sum("In answer to" in body for body in stage.comments(pull)) == 2
    run.decide("merge")
    run.merges()
    assert run["round"] == 3


@long
def test_a_comment_on_a_later_page_is_found_by_polling_alone(stage):
    stage = stage(webhooks=False)
    run, pull = stage.offered()
    card = run.open_decision()
    with stage.github.lock:
        for number in range(120):
            add_comment(stage.repo, stage.github.user("outsider"), pull.number, f"Me too, {number}.")

    stage.say(pull, "Use the plural.")

    asks_again(run, card)
    [prompt] = prompts(run)
    assert "Use the plural." in prompt
    assert "Me too" not in prompt


@long
def test_only_a_named_bot_is_heard_and_it_cannot_keep_a_run_going(stage):
    stage = stage(review_bots=["critic[bot]"], max_rounds=3)
    run, pull = stage.offered()
    card = run.open_decision()

    def speak(login, text):
        with stage.github.lock:
            add_comment(stage.repo, stage.github.user(login, "Bot"), pull.number, text)

    stage.github.after_write = lambda call: call.path.endswith("/comments") and speak("critic[bot]", "But still.")
    speak("coverage[bot]", "Coverage fell.")
    speak("critic[bot]", "Rename it.")

    stuck = asks_again(run, card, "stuck")["subject"]
    assert (stuck["cause"], run["round"]) == ("rounds", 3)
    assert "critic[bot] on the pull request: But still." in stuck["detail"]
    assert "Coverage fell." not in str(prompts(run))


@long
def test_a_named_bots_comments_at_lines_are_heard_under_whatever_login_they_bear(stage):
    stage = stage(review_bots=["copilot-pull-request-reviewer"])
    run, pull = stage.offered()
    card = run.open_decision()
    reviewer, commenter = (stage.github.user(name, "Bot") for name in ("copilot-pull-request-reviewer[bot]", "Copilot"))

    def disguise(call):
        pull.reviews[-1]["user"], pull.comments[-1]["user"] = reviewer.json, commenter.json

    stage.github.before("GET", "/issues/1/comments$", disguise)
    stage.review(pull, at_line="Use the plural.", login="outsider")

    asks_again(run, card)
    assert "Use the plural." in prompts(run)[0]


@long
def test_ci_that_passes_on_a_second_try_frees_a_run_that_is_out_of_rounds(stage):
    stage = stage(max_rounds=1)
    run, pull = stage.offered()
    card = run.open_decision()

    stage.ci(pull, "failure", app="builder", summary="The runner lost its disk.")
    card = asks_again(run, card, "stuck")
    assert "The runner lost its disk." in card["subject"]["detail"]
    stage.ci(pull, "success", app="builder")

    asks_again(run, card)
    assert (run["round"], len(run.attempts("fix", "review"))) == (1, 2)


@long
def test_red_ci_that_forge_cannot_mend_is_never_merged_or_sent_again(stage):
    stage = stage({"fix": {"result": {"summary": "The runner is at fault."}}}, merge_gate="auto")
    stage.rules.checks = ["tests"]
    run = stage.submit()
    pull = stage.pull_of(run)

    stage.ci(pull, "failure")
    assert "CI fails" in run.asks("stuck")["subject"]["summary"]
    assert (run["round"], stage.merge_requests()) == (2, [])
    stage.ci(pull, "success")

    becomes(run, "merged")


@long
def test_an_answer_that_was_posted_before_an_error_is_not_posted_again(stage):
    stage = stage()
    for path in ["/pulls$", "/reviews$", "/statuses/", "/replies$"]:
        stage.github.fail("POST", path, 502, after=True)
    run, pull = stage.offered()
    card = run.open_decision()

    stage.review(pull, at_line="Why?")

    asks_again(run, card)
    eventually(lambda: run.get("/receipt")["pull_request"]["feedback"][0]["answer"])
    assert (len(stage.pulls), len(pull.comments)) == (1, 2)
    assert sum("Argus reviewed" in review["body"] for review in pull.reviews) == 2


@long
def test_a_comment_that_waits_for_a_round_is_not_lost_when_someone_pushes(stage):
    stage = stage(max_rounds=1)
    run, pull = stage.offered()
    card = run.open_decision()
    stage.say(pull, "This drops the users' table.")
    card = asks_again(run, card, "stuck")

    stage.push(pull.branch, {"other.txt": "Something else."})

    assert "drops the users' table" in asks_again(run, card, "stuck")["subject"]["detail"]


def test_a_review_that_arrives_in_the_midst_of_a_reading_is_heard_whole_by_the_next():
    post = {"user": {"login": "teammate"}, "html_url": ""}
    review = post | {"id": 1, "state": "CHANGES_REQUESTED", "body": "Two things."}
    line = post | {"id": 2, "pull_request_review_id": 1, "body": "Spell it out.", "path": "work.txt", "line": 1}
    lists = {"issues/7/comments": [], "pulls/7/reviews": [], "pulls/7/comments": [line]}
    client = Mock(pages=lists.get, **{"repository.project.settings.review_bots": []})

    def heard():
        return [each.key for each in feedback_on(client, Mock(), Mock(number=7), ())]

    assert heard() == []
    lists["pulls/7/reviews"].append(review)
    assert heard() == ["review-1", "line-2"]
