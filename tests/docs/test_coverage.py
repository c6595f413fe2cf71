"""No example is left out: each is run or listed here, and every `trident` command suits the real parser."""

import re
import shlex
import subprocess

import pytest
import typer

from tests.docs import test_files, test_terminal
from tests.docs.manual import BLOCKS, INLINE_CODE, Block
from trident.cli import COMMANDS, application

NOT_RUN = {
    "README.md#trident": "It installs system packages, and runs these tests",
    "getting-started.md#install-and-start": "It downloads packages, as tests/test_install.py does",
    "getting-started.md#add-agents": "It downloads the CLIs, as tests/test_install.py does",
    "agents.md#subscriptions": "It needs a person with an account at each vendor",
    "github.md#trying-it-for-real": "It needs GitHub. tests/github/test_story.py runs it against the stand-in",
    "hosting.md#reaching-it-over-https": "It needs a Tailscale account",
    "hosting.md#on-a-debian-server": "It needs systemd, and changes the machine",
    "hosting.md#on-a-debian-server/2": "It needs the user and the files from the block before",
    "hosting.md#in-a-container": "It needs Docker",
    "hosting.md#upgrading": "It needs systemd, and changes the clone",
    "hosting.md#postgresql-and-more-hosts": "It needs a second machine. tests/hosts/ starts workers on this one",
    "performance.md#how-well-the-map-ranks": "It needs other projects' repositories and reports",
    "architecture.md#architecture": "It is a diagram",
    "architecture.md#tests": "It rewrites requirements.txt from the package index",
}
SCRIPTS = [block for block in BLOCKS.values() if block.language == "sh"]


def run_by_a_test():
    tests = [each for module in (test_files, test_terminal) for each in vars(module).values()]
    marks = [mark for test in tests for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
    return {case.name for mark in marks for case in mark.args[1] if isinstance(case, Block)}


def commands_shown():
    """The words after `trident`, wherever it starts a command."""
    start = r"(?:^|&& |\$\()(?:\w+=\S+ )*trident ([^)\n]+)"
    texts = [*(block.text for block in SCRIPTS), *INLINE_CODE - {"trident --help"}]
    return [shlex.split(found, comments=True) for text in texts for found in re.findall(start, text, re.MULTILINE)]


def named_by(command, words):
    """The full name of the command that the parser finds. It refuses an unknown command or option, or a spare word."""
    if hasattr(command, "commands"):
        assert words[0] in command.commands, f"There is no command {words}"
        return f"{words[0]} {named_by(command.commands[words[0]], words[1:])}".strip()
    context = command.context_class(command)
    _, spare, _ = command.make_parser(context).parse_args(list(words))
    assert not spare, f"{command.name} does not take {spare}"
    return ""


def every_name(command):
    if not hasattr(command, "commands"):
        return [""]
    return [f"{name} {rest}".strip() for name, inner in command.commands.items() for rest in every_name(inner)]


@pytest.fixture(scope="module")
def parser():
    return typer.main.get_command(application(COMMANDS))


def test_every_block_is_either_run_or_listed_with_a_reason():
    assert set(BLOCKS) - run_by_a_test() == set(NOT_RUN)


def test_every_script_is_valid_bash():
    subprocess.run(["bash", "-n"], input="\n".join(block.text for block in SCRIPTS), text=True, check=True)


def test_every_command_is_shown_and_every_command_shown_suits_the_parser(parser):
    assert {named_by(parser, words) for words in commands_shown()} == set(every_name(parser))


@pytest.mark.parametrize(
    ("words", "refusal"),
    [("agent remove claude", "no command"), ("backup --all", "No such option"), ("doctor now", "does not take")],
)
def test_an_outdated_command_would_be_noticed(parser, words, refusal):
    with pytest.raises(Exception, match=refusal):
        named_by(parser, words.split())
