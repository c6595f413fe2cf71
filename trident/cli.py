"""The `trident` command. Each command loads only when it is called, so one that needs no server starts no Django."""

import os
import sys
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typer

ABOUT = "Turns a written brief into a planned, built, reviewed and merged change."
GROUPS = {
    "On the server's host": {
        "serve": ("trident.worker.commands:serve", "Run Trident, with its data in TRIDENT_HOME"),
        "worker": ("trident.worker.commands:worker", "Add this machine to an instance as a host"),
        "demo": ("trident.demo.commands:demo", "Start a run on a sample, with scripted agents"),
        "doctor": ("trident.operations.doctor:doctor", "Try all that Trident depends on"),
        "token": ("trident.accounts.commands:token", "Print a new API token"),
        "reset": ("trident.people.commands:reset", "Print a link that resets a password"),
        "agent": ("trident.roster.commands:agent", "Manage the coding agents"),
        "backup": ("trident.operations.commands:backup", "Copy the instance into one file"),
        "restore": ("trident.operations.commands:restore", "Bring a backup back"),
        "move": ("trident.database.commands:move", "Move the instance from SQLite to PostgreSQL"),
    },
    "With an instance anywhere": {
        "login": ("trident.client.steering:login", "Save an instance's address and a token"),
        "logout": ("trident.client.steering:logout", "Forget them"),
        "submit": ("trident.client.steering:submit", "Start a run from a brief"),
        "queue": ("trident.client.reading:queue", "List the decisions that wait for a person"),
        "runs": ("trident.client.reading:runs", "List the newest runs"),
        "show": ("trident.client.reading:show", "Show a run, or a decision's card"),
        "diff": ("trident.client.reading:diff", "Show a run's change"),
        "logs": ("trident.client.reading:logs", "Print or follow a run's logs"),
        "approve": ("trident.client.deciding:approve", "Approve a plan or a merge"),
        "request-changes": ("trident.client.deciding:request_changes", "Send a plan or a change back"),
        "answer": ("trident.client.deciding:answer", "Answer an agent's questions"),
        "retry": ("trident.client.deciding:retry", "Let what is stuck try again"),
        "overrule": ("trident.client.deciding:overrule", "Overrule reviewers' findings"),
        "park": ("trident.client.deciding:park", "Set a decision aside"),
        "stop": ("trident.client.steering:stop", "Stop a run"),
        "resume": ("trident.client.steering:resume", "Undo a stop or a park"),
    },
    "With no server": {
        "brief": ("briefs.commands:brief", "Lint a file of briefs"),
        "map": ("trident.context.commands:show_map", "Rank a repository's files for a task"),
    },
}
COMMANDS = {name: path for group in GROUPS.values() for name, (path, _) in group.items()}


def overview() -> str:
    """From the table alone. Typer's own would import every command, and Django with them."""
    lines = ["Usage: trident COMMAND [--help]", "", ABOUT]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<17}{summary}" for name, (_, summary) in group.items())]
    return "\n".join(lines)


def application(names: Iterable[str]) -> "typer.Typer":
    import typer

    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=ABOUT)(lambda: None)
    for name in names:
        command = resolve_name(COMMANDS[name])
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        print(overview())
        sys.exit(0 if sys.argv[1:] else 2)
    os.environ["DJANGO_SETTINGS_MODULE"] = "trident.settings"
    os.environ["GIT_PYTHON_REFRESH"] = "quiet"  # A missing git gets a message from Trident, not an ImportError.
    called = [name for name in sys.argv[1:2] if name in COMMANDS]
    application(called or COMMANDS)(prog_name="trident")
