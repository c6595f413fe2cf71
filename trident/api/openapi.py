"""The API's description: the refusals that every route shares, and the page that shows it all."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from trident.api.route import Refusal

Json = dict[str, Any]

REFUSALS = {
    401: "There is no valid token.",
    403: "The account's role, or the token's scope, does not allow this.",
    404: "It does not exist, or the account may not see it.",
    409: "It made sense for a state that has passed, such as a decision that is now settled.",
    413: "The request is too large.",
    422: "The input is not valid.",
    429: "There were too many requests. Retry-After gives the seconds to wait.",
}


def completed(description: Json) -> Json:
    """Adds to each route the refusals that it does not describe itself."""
    description["components"]["schemas"]["Refusal"] = Refusal.model_json_schema()
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for method, path, operation in _operations(description):
        operation.setdefault("tags", [path.split("/")[1].capitalize()])
        answers = operation["responses"]
        for status, meaning in REFUSALS.items():
            if (status, method) != (409, "get"):
                answers.setdefault(status, {"content": content})["description"] = meaning
        answers[429]["headers"] = {"Retry-After": {"schema": {"type": "integer"}}}
    return description


def reference(description: Json) -> Json:
    """The context of templates/api/docs.html."""
    groups = defaultdict(list)
    for method, path, operation in _operations(description):
        answers = operation["responses"].items()
        route = {
            "method": method.upper(),
            "path": path,
            "about": operation.get("description", operation["summary"]),
            "parameters": [
                _field(each["name"], each["schema"], each["required"]) | {"place": each["in"]}
                for each in operation["parameters"]
            ],
            "body": _content(operation.get("requestBody", {})),
            "answers": [(status, _content(answer)) for status, answer in answers if status not in REFUSALS],
        }
        groups[operation["tags"][0]].append(route)
    shapes = [_shape(name, schema) for name, schema in sorted(description["components"]["schemas"].items())]
    return {"groups": sorted(groups.items()), "shapes": shapes, "refusals": REFUSALS}


def _operations(description: Json) -> Iterator[tuple[str, str, Json]]:
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield method, path, operation


def _content(part: Json) -> list[Json]:
    return [_shape(media_type, each["schema"]) for media_type, each in part.get("content", {}).items()]


def _shape(name: str, schema: Json) -> Json:
    required = schema.get("required", [])
    fields = [_field(key, each, key in required) for key, each in schema.get("properties", {}).items()]
    return {"name": name, "about": schema.get("description"), "fields": fields, "type": list(_type(schema))}


def _field(name: str, schema: Json, required: bool) -> Json:
    return {"name": name, "type": list(_type(schema)), "required": required, "about": schema.get("description")}


def _type(schema: Json) -> Iterator[tuple[str, bool]]:
    """Words, each with whether it names a shape."""
    if "$ref" in schema:
        yield schema["$ref"].rpartition("/")[2], True
    elif choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        for number, choice in enumerate(choices):
            yield from [("or", False)] * bool(number)
            yield from _type(choice)
    elif "enum" in schema:
        yield " or ".join(map(json.dumps, schema["enum"])), False
    elif isinstance(inner := schema.get("items") or schema.get("additionalProperties"), dict):
        yield "list of" if "items" in schema else "map of", False
        yield from _type(inner)
    else:
        yield schema.get("format") or schema.get("type", "any"), False
