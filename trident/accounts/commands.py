from typing import Annotated

import typer
from django.core.exceptions import ValidationError

from trident.boot import boot, fail


def token(
    name: Annotated[str, typer.Argument(help="The account, which is created if needed.")],
    admin: Annotated[bool, typer.Option("--admin", help="Make the account an admin.")] = False,
) -> None:
    """Print a new API token."""
    boot()
    from trident.accounts.actions import OPERATOR, issue_token

    try:
        print(issue_token(OPERATOR, name, admin=admin))
    except ValidationError as error:
        fail(" ".join(error.messages))
