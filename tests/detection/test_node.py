import json

import pytest

from tests.detection.workflows import workflow

ON_PATH = 'PATH="$HOME/.local/bin:$PATH" '


def package(test="vitest", scripts=None, **more):
    return json.dumps({"scripts": {"test": test, **(scripts or {})}, **more})


@pytest.mark.parametrize(
    ("declared", "lock", "content", "program", "install"),
    [
        ("", "package-lock.json", "{}", "", "npm ci"),
        ("", "other", "", "", "npm install --no-package-lock"),
        ("", "pnpm-lock.yaml", "lockfileVersion: '6.0'", "pnpm@8", "pnpm install --frozen-lockfile"),
        ("pnpm@9.1.0+sha512.ab", "package-lock.json", "{}", "pnpm@9.1.0", "pnpm install --no-lockfile"),
        ("", "yarn.lock", "# yarn lockfile v1", "yarn@1", "yarn install --frozen-lockfile"),
        ("yarn@4.5.0", "yarn.lock", "__metadata:", "@yarnpkg/cli-dist@4.5.0", "yarn install --immutable"),
    ],
)
def test_set_up_gets_the_package_manager_that_the_project_uses(proposed, declared, lock, content, program, install):
    setup = proposed({"package.json": package(packageManager=declared), lock: content}).settings["setup"]
    assert setup == (f"npm install --global --prefix ~/.local {program}\n{ON_PATH}{install}" if program else install)


def test_only_the_scripts_that_ci_runs_and_that_change_nothing_are_checks(proposed):
    scripts = {"lint": "eslint --fix .", "typecheck": "tsc", "types": "tsc -p other"}
    proposal = proposed({"package.json": package(scripts=scripts), **workflow("npm run lint", "npm run typecheck")})
    assert proposal.settings["checks"] == {"tests": "npm run test", "typecheck": "npm run typecheck"}
    assert proposal.settings["test_one"] == "npx vitest run {test}"


def test_the_placeholder_of_npm_init_is_no_check(proposed):
    assert "checks" not in proposed({"package.json": package('echo "Error: no test specified" && exit 1')}).settings


def workspace(root_test, core_needs=None):
    return {
        "package.json": package(root_test, {"build": "tsc -b"}, workspaces=["./packages/*", "!packages/old"]),
        "packages/core/package.json": package(name="core", dependencies=core_needs),
        "packages/my web/package.json": package("", name="web", dependencies={"core": "*", "react": "*"}),
        "packages/old/package.json": package(),
        "packages/core/fixture/package.json": package(),
    }


def test_a_workspace_s_packages_become_components(proposed):
    settings = proposed(workspace("npm test --workspaces")).settings
    assert settings["setup"].endswith("\nnpm run build")
    assert "checks" not in settings
    assert settings["components"] == {
        "packages/core": {
            "paths": ["/packages/core/"],
            "checks": {"tests": "cd packages/core && npm run test"},
            "test_one": "cd packages/core && npx vitest run {test}",
        },
        "packages/my web": {"paths": ["/packages/my web/"], "depends_on": ["packages/core"]},
    }


@pytest.mark.parametrize(
    "files",
    [workspace("vitest --workspace all.ts"), workspace("jest && npm test -ws"), workspace("turbo test", {"web": "*"})],
    ids=["root", "both", "circle"],
)
def test_a_workspace_that_cannot_be_split_is_tested_whole(proposed, files):
    settings = proposed(files).settings
    assert settings["checks"] == {"tests": "npm run test"}
    assert "components" not in settings
