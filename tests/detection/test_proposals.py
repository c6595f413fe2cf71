import json

import pytest

from tests.detection.workflows import workflow
from trident.detection import Proposal


def test_a_go_workspace_tests_each_module(proposed):
    files = {"go.work": "use (\n\t.\n\t./api\n)", "go.mod": "", "api/go.mod": ""}
    settings = proposed(files | workflow("go vet ./...", "go test -race -tags=db ./...")).settings
    assert settings["checks"] == {"tests": "go test -tags=db ./... ./api/...", "vet": "go vet ./... ./api/..."}
    assert settings["test_one"].endswith("'^{test}$' ./... ./api/...")


def test_rust_has_the_features_that_ci_tests(proposed):
    settings = proposed({"Cargo.toml": "[package]", **workflow("cargo test --all-features")}).settings
    assert settings == {
        "setup": "cargo fetch",
        "checks": {"tests": "cargo test --workspace --all-features"},
        "test_one": "cargo test --workspace --all-features {test}",
    }


def test_maven_uses_its_wrapper(proposed):
    settings = proposed({"pom.xml": "<project><module>a</module></project>", "mvnw": ""}).settings
    assert settings["checks"]["tests"].startswith("sh mvnw -B ")
    assert settings["test_one"].endswith("failIfNoSpecifiedTests=false -Dtest={test}")


def test_make_is_the_last_resort(proposed):
    makefile = {"Makefile": "test := no\n.PHONY: check\nall check: main.o\n\t./run\n"}
    assert proposed(makefile).settings == {"checks": {"tests": "make check"}}
    assert proposed({**makefile, "go.mod": ""}).settings["checks"] == {"tests": "go test ./..."}


def test_two_ecosystems_are_both_checked_but_one_that_only_holds_tools_is_not(proposed):
    both = proposed({"go.mod": "", "package.json": '{"scripts": {"test": "jest"}}'}).settings
    assert list(both["checks"]) == ["Go tests", "Node tests"]
    assert proposed({"go.mod": "", "package.json": '{"private": true}'}).settings["setup"] == "go mod download"


def test_nothing_is_proposed_for_an_unknown_repository(proposed):
    assert proposed({"notes.txt": "Hello"}) == Proposal()


def test_files_saved_on_windows_read_like_any_other(proposed):
    files = {
        "pyproject.toml": '[project]\nname = "a"\n[dependency-groups]\ntest = ["pytest"]\n',
        "a.py": "",
        "package.json": '{\n"scripts": {"test": "jest"}}\n',
        "Makefile": "test:\n\tpytest \\\n\t  -x\n",
    }
    clean = proposed(files)
    assert clean.settings["checks"]["Python tests"].endswith("pytest -x")
    assert proposed({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}) == clean


MANIFESTS = ["pyproject.toml", "tox.ini", "setup.cfg", "package.json", "pnpm-workspace.yaml", "Cargo.toml", "pom.xml"]
MANIFESTS += ["Makefile", ".github/workflows/ci.yml", ".gitlab-ci.yml", "requirements.txt", ".python-version"]


@pytest.mark.parametrize("content", ["", "<<<<<<< HEAD\n{[\x00", "[" * 5000, "[1, 2]", "? [a]\n: b", "a: &a [*a]"])
def test_broken_manifests_leave_the_rest_of_the_proposal(proposed, content):
    proposal = proposed({**dict.fromkeys(MANIFESTS, content), "a.py": "", "go.mod": ""})
    assert proposal.settings["checks"] == {"tests": "go test ./..."}


@pytest.mark.parametrize("odd", [7, "text", [[1], {}], {"a": [1]}])
def test_values_of_the_wrong_shape_are_passed_over(proposed, odd):
    keys = ("scripts", "workspaces", "packageManager", "devDependencies")
    job = dict.fromkeys(("env", "services", "strategy", "defaults", "runs-on"), odd)
    toml = json.dumps(odd).replace(":", "=")
    files = {
        "package.json": json.dumps(dict.fromkeys(keys, odd)),
        "pyproject.toml": f"project = {toml}\ndependency-groups = {toml}\ntool = {{poetry = {toml}, tox = {toml}}}",
        "test_a.py": "",
        **workflow(odd, "echo 'open", "A=1", "pytest", **job),
    }
    assert proposed(files).settings["checks"]["tests"].endswith("python -m pytest")
