"""`trident doctor`: try what Trident depends on, and give the fix for whatever fails."""

import typer
from rich.console import Console
from rich.markup import escape

from trident.boot import boot

MARKS = {"ok": "[green]ok[/]  ", "warning": "[yellow]warn[/]", "failure": "[red]FAIL[/]"}


def doctor() -> None:
    """Try git, the sandbox, each agent, the database and the disk. Exits 1 if anything fails."""
    boot(migrate=False)
    from trident.operations.diagnosis import examine

    console, failed = Console(highlight=False, soft_wrap=True), False
    for subject, finding in examine():
        console.print(f"{MARKS[finding.level]}  [bold]{escape(subject)}[/]: {escape(finding.text)}")
        failed |= finding.level == "failure"
    raise typer.Exit(failed)
