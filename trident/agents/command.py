"""Any program as an agent: one JSON request in, a JSON result as the last line out."""

import json
import os
from pathlib import Path

from trident.agents.output import crash, fault, json_object
from trident.agents.protocol import Invocation, Profile, Reply, Task, Upstream, Usage
from trident.agents.text import storable


class Command:
    vendor = "other"
    key_variable = ""

    def invoke(self, profile: Profile, task: Task, *, home: str, model_url: str) -> Invocation:
        request = {
            "role": task.role,
            "round": task.round,
            "prompt": task.prompt,
            "schema": task.json_schema,
            "contract": task.contract,
        }
        env = {"TRIDENT_MODEL_URL": model_url} if profile.base_url else {}
        if profile.model:
            env["TRIDENT_MODEL"] = profile.model
        # Unlike Path.exists, this answers False for an inline script that is too long to be a path.
        paths = (Path(word) for word in profile.command if os.path.isabs(word) and os.path.exists(word))
        return Invocation(profile.command, env, f"{json.dumps(request)}\n".encode(), {}, tuple(dict.fromkeys(paths)))

    def read(self, code: int, stdout: str, stderr: str) -> Reply:
        if code != 0:
            return Reply(None, crash(code, stderr), Usage())
        result = json_object(stdout.rstrip().rpartition("\n")[2])
        if result is None:
            return Reply(None, fault("no_result", "The last line of its output must be a JSON object."), Usage())
        return Reply(result, None, Usage())

    def upstream(self, profile: Profile, key: str) -> Upstream | None:
        if not profile.base_url:
            return None
        return Upstream(profile.api_root(), {"Authorization": f"Bearer {key}"} if key else {}, ("/",))

    def transcript(self, stdout: str) -> str:
        return storable(stdout)
