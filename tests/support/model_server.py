"""A scripted model on loopback, which speaks the APIs of Anthropic, OpenAI (Responses and Chat) and Google.

    def script(conversation):
        return Shell("echo hi > a.txt") if conversation.calls == 0 else Result({"summary": "Added a.txt"})

    with ModelServer(script) as server:
        ...  # give an agent server.url as its base URL, then look at server.requests

A script sees the whole conversation each time, so one server can serve many agents at once.
"""

import json
import re
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# What each answer reports. The input count leaves out the cached tokens.
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 40, 20


@dataclass(frozen=True)
class Conversation:
    vendor: str  # "anthropic", "openai", "chat" or "google"
    prompt: str  # the text of all user messages
    calls: int  # the tool calls made so far
    outputs: list[str]  # what they returned
    schema: dict  # the JSON schema of the result; its "title" is the pydantic model's name


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict
    conversation: Conversation | None  # None unless a model was asked


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Tool:
    """Calls any tool by the vendor's name for it. A string is the input of one of Codex's free-form tools."""

    name: str
    input: dict | str


@dataclass(frozen=True)
class Result:
    data: object


@dataclass(frozen=True)
class Say:
    text: str
    stop_reason: str = "end_turn"  # Anthropic's


@dataclass(frozen=True)
class Error:
    """With status 200, it is an event of the stream."""

    status: int
    message: str = "Scripted failure"
    type: str = "api_error"
    headers: dict[str, str] = field(default_factory=dict)
    more: dict = field(default_factory=dict)  # further fields of the error


@dataclass(frozen=True)
class Cut:
    """Sends a step's content, then hangs up before the events that complete it."""

    step: Shell | Tool | Result | Say = field(default_factory=lambda: Say("I was about to"))


@dataclass(frozen=True)
class Decline:
    """The vendor's safety filter ends the answer."""


@dataclass(frozen=True)
class Hold:
    """Blocks until `release()`, then takes the step. Make it outside the script, and wait for `reached`."""

    then: "Step"
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


Step = Shell | Tool | Result | Say | Error | Cut | Decline | Hold


def in_turn(*steps: Step) -> Callable[[Conversation], Step]:
    """A script that moves on one step with each tool call, and repeats the last."""
    return lambda conversation: steps[min(conversation.calls, len(steps) - 1)]


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block["text"] for block in _blocks(content) if "text" in block)


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _schema_in(prompt):
    """A CLI that has no option for a schema is given it as a line of the prompt."""
    _, asked, rest = prompt.rpartition("It must fit this JSON Schema:\n")
    return json.loads(rest.partition("\n")[0].replace("\\@", "@")) if asked else {}


class Protocol:
    closing_events = 1
    # What the events of a plain answer say, and what they say instead when it is declined.
    declining = ('"stop"', '"content_filter"')

    def declined(self, body):
        return json.loads(json.dumps(self.events(Say("I would"), body)).replace(*self.declining))

    def problem(self, body):
        """Why the real service would refuse this request, if it would."""

    def error(self, step):
        return {"type": "error", "error": {"type": step.type, "code": step.type, "message": step.message, **step.more}}


class Anthropic(Protocol):
    closing_events = 3
    declining = ('"end_turn"', '"refusal"')

    def conversation(self, body):
        blocks = [block for message in body["messages"] for block in _blocks(message["content"])]
        prompt = "\n".join(_text(message["content"]) for message in body["messages"] if message["role"] == "user")
        outputs = [_text(block.get("content")) for block in blocks if block["type"] == "tool_result"]
        schemas = {tool["name"]: tool.get("input_schema") for tool in body.get("tools", [])}
        return Conversation(
            "anthropic", prompt, len(outputs), outputs, schemas.get("StructuredOutput") or _schema_in(prompt)
        )

    def events(self, step, body):
        tools = {tool["name"] for tool in body.get("tools", [])}
        match step:
            case Shell(command):
                step = Tool("bash" if "bash" in tools else "Bash", {"command": command})
            case Result(data):
                step = Tool("StructuredOutput", data) if "StructuredOutput" in tools else Say(json.dumps(data))
        if isinstance(step, Tool):
            block = {"type": "tool_use", "id": _id("toolu"), "name": step.name, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
        else:
            block, delta, stop = (
                {"type": "text", "text": ""},
                {"type": "text_delta", "text": step.text},
                step.stop_reason,
            )
        usage = {"input_tokens": INPUT_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 1}
        message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": body["model"], "content": []}
        return [
            {"type": "message_start", "message": {**message, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


STRICT_KEYWORDS = {
    *("$defs", "$ref", "type", "title", "description", "enum", "const", "anyOf", "pattern", "format"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}


def strict_problems(schema, at="#"):
    """Where a schema breaks the rules of OpenAI's strict mode."""
    properties, is_object = schema.get("properties", {}), schema.get("type") == "object"
    rules = {
        "the root must be an object": at == "#" and not is_object,
        "a keyword is not permitted": schema.keys() - STRICT_KEYWORDS,
        "a type is needed": not schema.keys() & {"type", "anyOf", "$ref"},
        "a reference must stand alone": "$ref" in schema and len(schema) > 1,
        "an array needs its items": schema.get("type") == "array" and "items" not in schema,
        "an object must be closed": is_object and schema.get("additionalProperties") is not False,
        "every property must be required": set(schema.get("required", ())) != set(properties),
        "a pattern may not look around": re.search(r"\(\?<?[=!]", schema.get("pattern", "")),
    }
    yield from (f"{at}: {rule}" for rule, is_broken in rules.items() if is_broken)
    items = [("items", schema["items"])] if "items" in schema else []
    for name, part in [
        *properties.items(),
        *schema.get("$defs", {}).items(),
        *enumerate(schema.get("anyOf", ())),
        *items,
    ]:
        yield from strict_problems(part, f"{at}/{name}")


class OpenAI(Protocol):
    declining = (
        '"response.completed", "response": {',
        '"response.incomplete", "response": {"incomplete_details": {"reason": "content_filter"}, ',
    )

    def problem(self, body):
        asked = body.get("text", {}).get("format", {})
        return "; ".join(strict_problems(asked["schema"])) if asked.get("strict") else None

    def conversation(self, body):
        prompt = "\n".join(_text(item["content"]) for item in body["input"] if item.get("role") == "user")
        outputs = [_text(item["output"]) for item in body["input"] if item.get("type", "").endswith("_call_output")]
        schema = body.get("text", {}).get("format", {}).get("schema") or _schema_in(prompt)
        return Conversation("openai", prompt, len(outputs), outputs, schema)

    def events(self, step, body):
        match step:
            case Shell(command):
                step = Tool("exec_command", {"cmd": command, "yield_time_ms": 30_000})
            case Result(data):
                step = Say(json.dumps(data))
        match step:
            case Tool(name, str(text)):
                item = {"type": "custom_tool_call", "call_id": _id("call"), "name": name, "input": text}
            case Tool(name, arguments):
                item = {"type": "function_call", "call_id": _id("call"), "name": name}
                item |= {"id": _id("fc"), "arguments": json.dumps(arguments), "status": "completed"}
            case Say(text):
                content = [{"type": "output_text", "text": text}]
                item = {"type": "message", "role": "assistant", "id": _id("msg"), "content": content}
        usage = {
            "input_tokens": INPUT_TOKENS + CACHED_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
        }
        response = {"id": _id("resp"), "created_at": 0, "model": body["model"]}
        text = (
            [{"type": "response.output_text.delta", "item_id": item["id"], "delta": step.text}]
            if "content" in item
            else []
        )
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.added", "output_index": 0, "item": item},
            *text,
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]


class Chat(Protocol):
    def conversation(self, body):
        prompt = "\n".join(_text(each["content"]) for each in body["messages"] if each["role"] == "user")
        outputs = [_text(each["content"]) for each in body["messages"] if each["role"] == "tool"]
        return Conversation("chat", prompt, len(outputs), outputs, _schema_in(prompt))

    def events(self, step, body):
        match step:
            case Shell(command):
                step = Tool("bash", {"command": command})
            case Result(data):
                step = Say(json.dumps(data))
        if isinstance(step, Tool):
            function = {"name": step.name, "arguments": json.dumps(step.input)}
            delta, stop = {"tool_calls": [{"index": 0, "id": _id("call"), "function": function}]}, "tool_calls"
        else:
            delta, stop = {"content": step.text}, "stop"
        usage = {
            "prompt_tokens": INPUT_TOKENS + CACHED_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
        }
        return [{"choices": [{"delta": delta}]}, {"choices": [{"delta": {}, "finish_reason": stop}], "usage": usage}]


class Google(Protocol):
    declining = ('"STOP"', '"SAFETY"')

    def conversation(self, body):
        parts = [part for each in body["contents"] if each["role"] == "user" for part in each["parts"]]
        answers = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        outputs = ["\n".join(map(str, answer.values())) for answer in answers]
        return Conversation("google", _text(parts), len(outputs), outputs, _schema_in(_text(parts)))

    def events(self, step, body):
        match step:
            case Shell(command):
                step = Tool("run_shell_command", {"command": command})
            case Result(data):
                step = Say(json.dumps(data))
        if isinstance(step, Tool):
            parts = [{"functionCall": {"name": step.name, "args": step.input}}]
        else:
            parts = [{"text": step.text[:9]}, {"text": step.text[9:]}]
        usage = {
            "promptTokenCount": INPUT_TOKENS + CACHED_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS - 5,
            "thoughtsTokenCount": 5,
            "totalTokenCount": INPUT_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
        }
        ending = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
        return [
            *({"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts),
            {"candidates": [ending], "usageMetadata": usage},
        ]

    def error(self, step):
        return {"error": {"code": step.status, "message": step.message, "status": step.type}}


# By how a request's path ends.
PROTOCOLS = {
    "/v1/messages": Anthropic(),
    "/responses": OpenAI(),
    "/v1/chat/completions": Chat(),
    ":streamGenerateContent": Google(),
}


class Handler(BaseHTTPRequestHandler):
    server: "ModelServer"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        protocol = next((each for end, each in PROTOCOLS.items() if urlsplit(self.path).path.endswith(end)), None)
        conversation = protocol and protocol.conversation(body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body, conversation))
        if not conversation:
            step = Error(404, "No such route", "not_found_error")
        elif problem := protocol.problem(body):
            step = Error(400, problem, "invalid_request_error")
        else:
            step = self.server.next_step(conversation)
        match step:
            case Error(status=200):
                self.stream([*protocol.events(Say("I was"), body)[: -protocol.closing_events], protocol.error(step)])
            case Error():
                self.answer(
                    step.status, "application/json", json.dumps((protocol or Protocol()).error(step)), step.headers
                )
            case Cut(partial):
                self.stream(protocol.events(partial, body)[: -protocol.closing_events])
            case Decline():
                self.stream(protocol.declined(body))
            case _:
                self.stream(protocol.events(step, body))

    do_GET = do_HEAD = do_POST

    def stream(self, events):
        names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        self.answer(200, "text/event-stream", text, {})

    def answer(self, status, content_type, text, headers):
        try:
            self.send_response(status)
            for name, value in {"Content-Type": content_type, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:
            pass  # Tests stop agents in mid-request.

    def log_message(self, *args):
        pass


class ModelServer(ThreadingHTTPServer):
    """An exception in the script is answered with a 400, and raised again when the `with` block ends."""

    request_queue_size = 128

    def __init__(self, script: Callable[[Conversation], Step]):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self._holds: list[Hold] = []
        self._failures: list[Exception] = []

    def next_step(self, conversation):
        try:
            step = self.script(conversation)
            assert isinstance(step, Step), f"The script returned {step!r}"
        except Exception as failure:
            self._failures.append(failure)
            return Error(400, f"The script failed: {failure!r}", "invalid_request_error")
        while isinstance(step, Hold):
            self._holds.append(step)
            step.reached.set()
            step.released.wait()
            step = step.then
        return step

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        for hold in self._holds:
            hold.release()
        self.server_close()
        if self._failures:
            raise self._failures[0]
