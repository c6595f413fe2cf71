from typing import Annotated

import typer
from django.core.exceptions import ValidationError

from trident.boot import boot, fail


def reset(
    name: Annotated[str, typer.Argument(help="The account.")],
    drop_second_factors: Annotated[
        bool, typer.Option("--drop-second-factors", help="Using the link also removes its passkeys and codes.")
    ] = False,
) -> None:
    """Print a link by which a person chooses a new password."""
    boot()
    from django.http import Http404

    from trident.accounts.actions import OPERATOR
    from trident.accounts.resets import give_reset_link
    from trident.people.actions import person_for
    from trident.web.address import link

    try:
        address = link("/reset/")
        print(address + give_reset_link(OPERATOR, person_for(OPERATOR, name), drop_factors=drop_second_factors))
    except FileNotFoundError:
        fail("Trident has no address yet. Run `trident serve` once, or set TRIDENT_PUBLIC_URL.")
    except Http404 as error:
        fail(str(error))
    except ValidationError as error:
        fail(" ".join(error.messages))
