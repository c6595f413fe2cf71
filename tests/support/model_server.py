"""A scripted model on loopback, which speaks Anthropic's Messages API and OpenAI's Responses API.

    def script(conversation):
        return Shell("echo hi > a.txt") if conversation.calls == 0 else Result({"summary": "Added a.txt"})

    with ModelServer(script) as server:
        ...  # give an agent server.url as its base URL, then look at server.requests

A script sees the whole conversation each time, so one server can serve many agents at once.
"""

import json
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
    vendor: str  # "anthropic" or "openai"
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


@dataclass(frozen=True)
class Error:
    status: int
    message: str = "Scripted failure"
    type: str = "api_error"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cut:
    """Sends a step's content, then hangs up before the events that complete it."""

    step: Shell | Tool | Result | Say = field(default_factory=lambda: Say("I was about to"))


@dataclass(frozen=True)
class Hold:
    """Blocks until `release()`, then takes the step. Make it outside the script, and wait for `reached`."""

    then: "Step"
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


Step = Shell | Tool | Result | Say | Error | Cut | Hold


def in_turn(*steps: Step) -> Callable[[Conversation], Step]:
    """A script that moves on one step with each tool call, and repeats the last."""
    return lambda conversation: steps[min(conversation.calls, len(steps) - 1)]


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block["text"] for block in _blocks(content) if "text" in block)


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


class Anthropic:
    closing_events = 3

    def conversation(self, body):
        blocks = [block for message in body["messages"] for block in _blocks(message["content"])]
        prompt = "\n".join(_text(message["content"]) for message in body["messages"] if message["role"] == "user")
        outputs = [_text(block.get("content")) for block in blocks if block["type"] == "tool_result"]
        schemas = {tool["name"]: tool.get("input_schema") for tool in body.get("tools", [])}
        return Conversation("anthropic", prompt, len(outputs), outputs, schemas.get("StructuredOutput", {}))

    def events(self, step, body):
        match step:
            case Shell(command):
                step = Tool("Bash", {"command": command})
            case Result(data):
                step = Tool("StructuredOutput", data)
        if isinstance(step, Tool):
            block = {"type": "tool_use", "id": _id("toolu"), "name": step.name, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
        else:
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}, "end_turn"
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


class OpenAI:
    closing_events = 1

    def conversation(self, body):
        prompt = "\n".join(_text(item["content"]) for item in body["input"] if item.get("role") == "user")
        outputs = [_text(item["output"]) for item in body["input"] if item.get("type", "").endswith("_call_output")]
        schema = body.get("text", {}).get("format", {}).get("schema", {})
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
                item["arguments"] = json.dumps(arguments)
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
        response = {"id": _id("resp")}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]


PROTOCOLS = {"/v1/messages": Anthropic(), "/v1/responses": OpenAI()}


class Handler(BaseHTTPRequestHandler):
    server: "ModelServer"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        protocol = PROTOCOLS.get(urlsplit(self.path).path)
        conversation = protocol and protocol.conversation(body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body, conversation))
        step = self.server.next_step(conversation) if conversation else Error(404, "No such route", "not_found_error")
        match step:
            case Error(status, message, kind, extra):
                error = {"type": "error", "error": {"type": kind, "code": kind, "message": message}}
                self.answer(status, "application/json", json.dumps(error), extra)
            case Cut(partial):
                self.stream(protocol.events(partial, body)[: -protocol.closing_events])
            case _:
                self.stream(protocol.events(step, body))

    do_GET = do_HEAD = do_POST

    def stream(self, events):
        text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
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
