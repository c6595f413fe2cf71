from typing import Annotated

import typer
from django.core.exceptions import ValidationError

from trident.boot import boot, fail

CLIS = ["claude", "codex"]

agent = typer.Typer(help="Manage the coding agents.", no_args_is_help=True)


@agent.command()
def install(
    kinds: Annotated[list[str] | None, typer.Argument(help="claude or codex; both by default.")] = None,
) -> None:
    """Install the vendors' CLIs into the data folder."""
    if unknown := [kind for kind in kinds or [] if kind not in CLIS]:
        fail(f"There is no CLI “{unknown[0]}” to install. Choose from: {', '.join(CLIS)}.")
    boot()
    from trident.accounts.actions import OPERATOR
    from trident.projects.agents import install_cli

    for kind in kinds or CLIS:
        print(f"Installing {kind}…", flush=True)
        try:
            print(f"Installed {kind} at {install_cli(OPERATOR, kind)}")
        except ValidationError as error:
            fail(" ".join(error.messages))
    print("Next, add each agent with its API key in Settings.")
