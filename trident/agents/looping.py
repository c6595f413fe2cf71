"""Telling from a log that an agent is going round in circles."""

import re

REPEATS, LONGEST_CYCLE = 10, 3
TOOL_CALL = re.compile(r"^(?=[$>] )", re.MULTILINE)


def is_looping(log: str) -> bool:
    """Whether it has just run the same commands, with the same output, many times over and done nothing else.

    A log shows other tools only by their subject, so two different edits of a file look alike, and never count.
    """
    steps = TOOL_CALL.split(log)[1:-1]
    return any(
        all(step.startswith("$ ") for step in steps[-length:])
        and steps[-length * REPEATS :] == steps[-length:] * REPEATS
        for length in range(1, min(LONGEST_CYCLE, len(steps) // REPEATS) + 1)
    )
