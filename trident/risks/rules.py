"""Every flag that a diff can raise, in the order in which a person sees them."""

from collections.abc import Iterator

from trident.risks import files
from trident.risks.configuration import Configuration
from trident.risks.dependencies import new_dependencies
from trident.risks.diff import Diff
from trident.risks.flag import Flag, Place, flag
from trident.risks.hollow import hollow
from trident.risks.losses import Losses
from trident.risks.request import Request
from trident.risks.shortcuts import placeholders, silenced
from trident.risks.skips import skipped
from trident.risks.suites import suites_in


def flags_in(diff: Diff, request: Request) -> list[Flag]:
    flags = (flag(kind, text, places) for kind, text, places in _rules(diff, request))
    return [each for each in flags if each["places"]]


def _rules(diff: Diff, request: Request) -> Iterator[tuple[str, str, Iterator[Place]]]:
    suites = suites_in(diff)
    losses = Losses(diff, suites, request)
    yield "protected", "Changes a protected path.", files.protected(diff, request.protected)
    yield "test_configuration", "Changes how the checks run.", Configuration(diff, request).changes()
    yield "instructions", "Changes the instructions that agents are given.", files.instructions(diff)
    yield "tests_deleted", "Deletes tests.", losses.deleted()
    yield "tests_skipped", "Skips tests.", skipped(suites)
    yield "tests_weakened", "Removes or rewrites assertions of existing tests.", losses.weakened()
    yield "tests_changed", "Changes what tests expect, outside the proofs and the contract.", losses.changed()
    yield "tests_hollow", "Tests may pass whatever the product does.", hollow(diff, suites)
    yield "silenced", "Silences lint or type errors.", silenced(diff)
    yield "placeholder", "Leaves a placeholder where code should be.", placeholders(diff)
    yield "dependencies", "Adds dependencies.", new_dependencies(diff)
    yield "migration", "Adds or changes a database migration.", files.migrations(diff)
    yield "outside_plan", "Changes files well outside the plan.", files.outside_the_plan(diff, request.planned)
    yield "stray", "Adds files that look like leftovers.", files.strays(diff, request.planned, request.contract)
    yield "large_or_binary", "Adds or changes large or binary files.", files.large_or_binary(diff)
