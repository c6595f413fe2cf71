"""Signed deliveries, sent in the background and never retried."""

import hmac
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx


@dataclass
class Hook:
    url: str
    secret: str
    events: list
    # Whether it hears of a repository.
    covers: Any


class Webhooks:
    """`mode` is "prompt", "twice", "lost" or "held". All go to `receiver`, at the path of the hook's address."""

    def __init__(self):
        self.hooks, self.held, self.answers = [], [], []
        self.mode, self.receiver = "prompt", None
        self._sender = ThreadPoolExecutor(1)
        self._http = httpx.Client(trust_env=False, verify=False, timeout=10)

    def emit(self, repo, event, payload):
        for hook in self.hooks:
            if hook.covers(repo) and (event.startswith("installation") or {event, "*"} & set(hook.events)):
                delivery = (hook, event, json.dumps(payload).encode(), str(uuid.uuid4()))
                if self.mode == "held":
                    self.held.append(delivery)
                for _ in range({"prompt": 1, "twice": 2}.get(self.mode, 0)):
                    self._sender.submit(self.deliver, *delivery)

    def release(self):
        """Sends what was held, newest first."""
        self.mode = "prompt"
        while self.held:
            self._sender.submit(self.deliver, *self.held.pop())

    def flush(self):
        self._sender.submit(int).result()

    def deliver(self, hook, event, body, delivery_id="1"):
        signature = hmac.new(hook.secret.encode(), body, "sha256").hexdigest()
        headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery_id, "Content-Type": "application/json"}
        headers["X-Hub-Signature-256"] = f"sha256={signature}"
        with suppress(httpx.TransportError):
            answer = self._http.post(self.receiver + urlsplit(hook.url).path, content=body, headers=headers)
            self.answers.append((event, answer.status_code))

    def close(self):
        self.hooks.clear()
        self._sender.shutdown(cancel_futures=True)
        self._http.close()
