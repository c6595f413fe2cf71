"""The stand-in's routes. Any module in this package may add some:

    @route("POST", "/repos/{owner}/{repo}/issues", needs="issues:write")
    def open_issue(call):
        return 201, call.repo.new_item(call.user, call.body["title"], call.body.get("body"))

A handler returns a body, or (status, body), or (status, body, headers), or raises Refusal. It gives only the fields
that matter; the other required ones are filled in. Handlers run one at a time.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from tests.support.github.description import Operation

ROUTES = []
PUSH_LISTENERS = []


class Refusal(Exception):
    def __init__(self, status, message, errors=None, headers=None):
        self.status, self.headers = status, headers or {}
        self.body = {"message": message, "documentation_url": "https://docs.github.com/rest"}
        self.body |= {"errors": errors} if errors else {}


@dataclass
class Route:
    verb: str
    pattern: re.Pattern
    operation: Operation | None
    handle: Any
    needs: str
    role: str
    signs_in: str | None


def route(verb, template, *, needs="", role="read", signs_in="token", described=True):
    """`needs` is the token's permission, with | between alternatives. `role` is the least that a person must have.
    `signs_in` is "token", "app" or None. A route that is not `described` is no part of the API, such as a log's
    download; it may return bytes."""

    def add(handle):
        # A ref or a branch may hold slashes, so routes with more to match are tried first.
        pattern = re.sub(
            r"{(\w+)}", lambda m: f"(?P<{m[1]}>{'.+' if m[1] in ('ref', 'branch') else '[^/]+'})", template
        )
        operation = Operation(verb, template) if described else None
        ROUTES.append(Route(verb, re.compile(pattern), operation, handle, needs, role, signs_in))
        ROUTES.sort(key=lambda each: -each.pattern.pattern.count("/") + each.pattern.pattern.count("[^/]"))
        return handle

    return add


def on_push(listener):
    """Calls `listener(repo, user, branch, before, after)` when a branch has moved. No commit is ""."""
    PUSH_LISTENERS.append(listener)
    return listener


@dataclass
class Call:
    """`call["pull_number"]` is a value from the path."""

    github: Any
    verb: str
    path: str
    query: dict
    headers: Any
    body: Any = None
    values: dict = field(default_factory=dict)
    credential: Any = None
    app: Any = None
    repo: Any = None
    status: int = 0
    # Whether it used up primary quota.
    counted: bool = False
    by_trident: bool = False

    def __getitem__(self, name):
        return self.values[name]

    def __repr__(self):
        return f"{self.verb} {self.path} {self.status}"

    @property
    def user(self):
        return self.credential.user

    def page(self, items):
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        return list(items)[(number - 1) * size : number * size]
