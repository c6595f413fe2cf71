"""A monorepo runs the components that a change touches, and those that depend on them."""

import pytest

from tests.support.instance import AUTO

POLICY = """
house_rules = "Be brief."

[components.web]
paths = ["web/"]
depends_on = ["core"]
setup = "cd web && cp ../core/built ready"
checks = { tests = "test -f web/ready" }
house_rules = ["No inline styles."]

[components.core]
paths = ["core/"]
setup = "cd core && touch built"
checks = { tests = "test -f core/built" }

[components.tools]
paths = ["tools/"]
checks = { lint = "true" }
house_rules = "Use only the shell."

[components.site]
paths = ["site/"]
"""
ALL = ["core: tests", "tools: lint", "web: tests"]


def changing(trident, repo, path):
    repo.commit({"trident.toml": POLICY, **{f"{name}/main.txt": "x\n" for name in ("web", "core", "tools", "site")}})
    plan = {"result": {"steps": [{"text": "Do it.", "fixes": ["F1"], "files": [path]}]}}
    return trident.run(repo, {"plan": plan, "build": {"sh": f"echo more >> {path}"}}, checks=None, **AUTO)


@pytest.mark.parametrize(
    ("path", "checks"),
    [
        ("core/main.txt", ["core: tests", "web: tests"]),
        ("README.md", ALL),
        pytest.param("site/main.txt", ALL, marks=pytest.mark.long, id="a component with no checks"),
    ],
)
def test_a_change_runs_the_checks_that_it_calls_for(trident, repo, path, checks):
    run = changing(trident, repo, path)
    run.merges()
    assert sorted(each["name"] for each in run.get("/receipt")["checks"]) == checks


def test_a_component_is_set_up_after_what_it_needs_and_reviewed_by_its_own_rules(trident, repo):
    run = changing(trident, repo, "web/main.txt")
    run.merges()
    assert [each["name"] for each in run.attempts("check")] == ["web: tests"]
    prompt = run.attempts("review")[0]["input"]
    assert "Be brief.\n\nFor web (web/):\n- No inline styles." in prompt
    assert "Use only the shell." not in prompt
    assert "Use only the shell." in run.attempts("build")[0]["input"]


@pytest.mark.parametrize(("needs", "problem"), [("a", "in a circle: a → b → a"), ("c", "no component c")])
def test_components_that_cannot_be_ordered_are_refused_by_name(trident, repo, needs, problem):
    components = {"a": {"paths": ["a/"], "depends_on": ["b"]}, "b": {"paths": ["b/"], "depends_on": [needs]}}
    body = {"name": "circle", "source": str(repo.path), "settings": {"components": components}}
    assert problem in trident.post("/projects", body, 422)["detail"]


@pytest.mark.long
def test_a_proof_is_run_by_the_component_that_holds_its_test(trident, repo):
    repo.commit({"api/code.txt": "old\n", "web/code.txt": "old\n"})
    components = {
        "api": {"paths": ["api/"], "test_one": "false {test}"},
        "web": {"paths": ["web/"], "test_one": "bash {test}"},
    }
    build = "echo new | tee */code.txt; mkdir web/tests; echo 'grep new web/code.txt' > web/tests/new.sh"
    forge = {"build": {"sh": build, "result": {"proofs": [{"fix": "F1", "test": "web/tests/new.sh"}]}}}
    run = trident.run(repo, forge, components=components, plan_gate="auto")
    run.asks("merge")
    assert (run["round"], run.get("/receipt")["fixes"][0]["proof"]) == (1, "proven")
