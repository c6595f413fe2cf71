"""A structured result from a CLI that has no option for one: asked for in the prompt, and read from the answer."""

import json
import re

from trident.agents.output import fault, result_object
from trident.agents.protocol import Profile, Reply, Task, Usage
from trident.agents.skills import with_skills
from trident.agents.text import storable

REQUEST = (
    "## Your answer\n\nYou run unattended, so nobody can answer a message. When the work is done, give your result as "
    "your last message: one JSON object and nothing else. It must fit this JSON Schema:"
)
OPENING = re.compile(r"^[ \t]*\{", re.MULTILINE)
SET_APART = re.compile(r"(?:\A|\n[ \t]*\n|^```(?:json)?[ \t]*\n)\Z", re.MULTILINE)


def asking_for_result(task: Task, profile: Profile) -> str:
    # Trident's own words come first, since a leading "/" would run as a command.
    prompt = with_skills(task.prompt, profile)
    return storable(f"Your task:\n\n{prompt}\n\n{REQUEST}\n{json.dumps(task.json_schema)}\n")


def reply_in(last_message: str, usage: Usage) -> Reply:
    """Models like to say something first. The result is the first object that begins a line, if it ends the message,
    as a paragraph or code block of its own. So one that is quoted in passing is no result, and of two, neither is.
    """
    text, result = last_message.strip(), None
    if (opening := OPENING.search(text)) and SET_APART.search(text, 0, opening.start()):
        result = result_object(text[opening.start() :].removesuffix("\n```"))
    return Reply(None, fault("no_result", ""), usage) if result is None else Reply(result, None, usage)
