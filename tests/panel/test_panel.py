import pytest

from tests.panel.moves import finding, finds, stances
from tests.support.instance import AUTO


def test_what_both_vendors_find_reaches_forge_once_and_a_wrong_place_is_named(trident, origin):
    first = finds(finding("It crashes when empty."), finding("The index is stale.", file="gone.py"))
    second = finds(finding("No input brings it down.", file="./work.txt"))
    reviewers = [trident.agent({"review:1": first}, "a"), trident.agent({"review:1": second}, "b")]
    run = trident.run(origin, reviewers=reviewers, **AUTO)
    run.merges()

    both, astray = run.get("/receipt")["findings"]
    assert (both["vendors"], both["state"], both["split"]) == (["a", "b"], "settled", False)
    assert (astray["vendors"], astray["file"], astray["miscited"]) == (["a"], "", "gone.py:1")
    prompt = run.attempts("fix")[0]["input"]
    assert [prompt.count(words) for words in ("## R", "crashes when empty", "brings it down")] == [2, 1, 1]


def test_rulings_on_scope_and_tests_block_and_show_both_sides(trident, origin):
    def rules(met, scope, tests):
        return finds(scope={"met": met, "evidence": scope}, tests={"met": met, "evidence": tests})

    content = trident.agent({"review": rules(True, "Only F1.", "They read the file.")}, "a")
    strict = trident.agent({"review": rules(False, "It adds a cache.", "They count calls.")}, "b")
    run = trident.run(origin, reviewers=[content, strict], max_rounds=1, **AUTO)

    scope, tests = run.asks("stuck")["subject"]["findings"]
    assert (scope["about"], tests["about"], scope["split"]) == ("scope", "tests", True)
    assert stances(tests) == ["raised", "cleared"]
    assert [said["text"] for said in scope["history"]] == ["It adds a cache.", "Only F1."]


def test_a_specialist_is_called_for_its_paths_and_can_block(trident, origin):
    agent = trident.agent({"review:1": finds(finding("The token is logged.", kind="security"))}, "c")
    specialists = [
        {"name": "Security", "agent": agent, "focus": "Secrets in logs", "paths": ["*.txt"]},
        {"name": "Databases", "agent": agent, "paths": ["migrations/"]},
    ]
    run = trident.run(origin, specialists=specialists, **AUTO)
    run.merges()

    receipt = run.get("/receipt")
    assert [each["reviewer"] for each in receipt["reviews"] if each["specialist"]] == [f"Security ({agent})"]
    assert (receipt["rounds"], receipt["vendors"]) == (2, ["a", "b"])
    assert ["Secrets in logs" in each["input"] for each in run.attempts("review")] == [False, False, True] * 2


@pytest.mark.parametrize(
    ("change", "said"), [({"agent": "nobody"}, "no agent named"), ({"paths": ["# x"]}, ".gitignore"), ({}, "its own")]
)
def test_a_specialist_that_could_never_review_is_refused(trident, origin, change, said):
    project, sound = trident.project(origin), {"name": "Security", "agent": trident.agent()}
    specialists = [sound | change] * (1 if change else 2)
    answer = trident.api.patch(f"/projects/{project}", json={"settings": {"specialists": specialists}})
    assert answer.status_code == 422
    assert said in answer.text
