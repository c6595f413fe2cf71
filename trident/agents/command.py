"""Any program as an agent: one JSON request in, a JSON result as the last line out."""

import json

from trident.agents.output import crash, fault, json_object
from trident.agents.protocol import Invocation, Profile, Reply, Task, Upstream, Usage, bearer, paths_in
from trident.agents.skills import with_skills
from trident.agents.text import storable


class Command:
    vendor = "other"
    key_variable = ""
    efforts: tuple[str, ...] = ("low", "medium", "high")

    def invoke(self, profile: Profile, task: Task, *, home: str, model_url: str) -> Invocation:
        request = {
            "role": task.role,
            "round": task.round,
            "prompt": with_skills(task.prompt, profile),
            "schema": task.json_schema,
            "contract": task.contract,
        }
        env = {"TRIDENT_MODEL_URL": model_url} if profile.base_url else {}
        if profile.model:
            env["TRIDENT_MODEL"] = profile.model
        if profile.effort:
            env["TRIDENT_EFFORT"] = profile.effort
        shown = (*paths_in(profile.command), *profile.shown)
        return Invocation(profile.command, env, f"{json.dumps(request)}\n".encode(), {}, shown)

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
        return Upstream(profile.api_root(), bearer(key), ("/",))

    def transcript(self, stdout: str) -> str:
        return storable(stdout)
