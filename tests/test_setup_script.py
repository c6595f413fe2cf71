"""scripts/setup on machines that lack things. Stand-ins take the place of the package managers."""

import shutil
import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).parents[1] / "scripts/setup"
RECORD = 'echo "${0##*/} $*" >>"$HOME/asked"'


@pytest.fixture
def set_up(tmp_path):
    """Runs a copy of the script, whose Python environment is in place, with only the programs that are given."""
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(SETUP, tmp_path / "scripts")
    for name in ("pyproject.toml", "requirements.txt", "asked"):
        (tmp_path / name).touch()

    def run(**programs):
        python = f'{RECORD}; case "$*" in *"pip config get global.index-url") cat "$HOME/pip-index" ;; esac'
        uv = 'echo "uv with index=$UV_DEFAULT_INDEX system certificates=$UV_SYSTEM_CERTS" >>"$HOME/asked"'
        stand_ins = {f"bin/{name}": body for name, body in programs.items()}
        for name, body in (stand_ins | {".venv/bin/uv": uv, ".venv/bin/python": python}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        for name in ("dirname", "cat", "cksum"):
            (tmp_path / "bin" / name).symlink_to(shutil.which(name))
        env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)}
        ran = subprocess.run([shutil.which("bash"), script], env=env, capture_output=True, text=True)
        return ran, (tmp_path / "asked").read_text()

    return run


def test_a_mac_gets_a_newer_bash_node_and_the_runtime_but_no_bubblewrap(set_up):
    ran, asked = set_up(uname="echo Darwin", bash="exit 1", git="", brew=RECORD)

    assert ran.returncode == 0, ran.stderr
    assert "brew install bash node git-lfs\n" in asked
    assert "trident.sandbox.runtime.package" in asked


def test_a_user_with_no_sudo_is_told_what_to_ask_for(set_up):
    ran, asked = set_up(uname="echo Linux", id="echo 1000", git="", **{"apt-get": RECORD})

    assert (ran.returncode, asked) == (1, "")
    assert ran.stderr.endswith("then run this again: bubblewrap\n")


def test_a_user_with_no_sudo_is_not_stopped_by_what_only_some_repositories_need(set_up):
    ran, _ = set_up(uname="echo Linux", id="echo 1000", git="", bwrap="")

    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("mirror", ["", "https://mirror.invalid/simple"])
def test_packages_come_by_pips_mirror_and_the_systems_certificate_authorities(set_up, tmp_path, mirror):
    if mirror:
        (tmp_path / "pip-index").write_text(mirror)

    _, asked = set_up(uname="echo Linux", id="echo 1000", git="", bwrap="")

    assert f"uv with index={mirror} system certificates=true\n" in asked


@pytest.mark.parametrize("had_the_driver", [False, True])
def test_an_upgrade_renews_the_driver_for_postgresql_where_there_is_one(set_up, tmp_path, had_the_driver):
    if had_the_driver:
        (tmp_path / ".venv").mkdir()
        (tmp_path / ".venv/postgresql.stamp").write_text("of an older version")

    ran, _ = set_up(uname="echo Linux", id="echo 1000", git="", bwrap="")

    assert ran.returncode == 0, ran.stderr
    assert ("installing Python packages (postgresql)" in ran.stderr) == had_the_driver


def test_sudo_says_what_the_password_is_for(set_up):
    _, asked = set_up(uname="echo Linux", id="echo 1000", git="", ssh="", sudo=RECORD, **{"apt-get": ""})

    assert asked.startswith("sudo -v -p setup: to install bubblewrap git-lfs, sudo needs the password")
