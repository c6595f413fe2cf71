"""Any program as an agent: one JSON request in, a JSON result as the last line out."""

import json

from trident.agents.kind import Kind
from trident.agents.output import count, crash, events, fault, moment, result_object
from trident.agents.protocol import FaultKind, Invocation, Profile, Reply, Task, Upstream, Usage, bearer, paths_in
from trident.agents.skills import with_skills
from trident.agents.text import storable

REPORTABLE: tuple[FaultKind, ...] = ("passing", "auth", "credit", "limit", "context", "turns", "budget")


class Command(Kind):
    name, label = "command", "Command"
    efforts = ("low", "medium", "high")

    def invoke(self, profile: Profile, task: Task, *, home: str, model_url: str) -> Invocation:
        request = {
            "role": task.role,
            "round": task.round,
            "prompt": with_skills(task.prompt, profile),
            "schema": task.json_schema,
            "contract": task.contract,
            **({"allowance": task.allowance} if task.allowance else {}),
        }
        env = {"TRIDENT_MODEL_URL": model_url} if profile.base_url else {}
        if profile.model:
            env["TRIDENT_MODEL"] = profile.model
        if profile.effort:
            env["TRIDENT_EFFORT"] = profile.effort
        shown = (*paths_in(profile.command), *profile.shown)
        return Invocation(profile.command, env, f"{json.dumps(request)}\n".encode(), {}, shown)

    def read(self, code: int, stdout: str, stderr: str) -> Reply:
        usage, result = _usage(stdout), result_object(stdout.rstrip().rpartition("\n")[2])
        match result:
            case {"type": "trident.fault", "kind": kind, **said} if kind in REPORTABLE:
                reset = moment(said.get("resets_at"))
                return Reply(None, fault(kind, str(said.get("message", "")), reset), usage)
        if code != 0:
            return Reply(None, crash(code, stderr), usage)
        if result is None or result.get("type") in ("trident.usage", "trident.fault"):
            return Reply(
                None, fault("no_result", "The last line of its output must be its result, a JSON object."), usage
            )
        return Reply(result, None, usage)

    def upstream(self, profile: Profile, key: str) -> Upstream | None:
        if not profile.base_url:
            return None
        return Upstream(profile.api_root(), bearer(key), ("/",))

    def transcript(self, stdout: str) -> str:
        return storable(stdout)


def _usage(stdout: str) -> Usage:
    """Each report holds the totals so far, so only the last counts."""
    said = next((event for event in reversed(events(stdout)) if event.get("type") == "trident.usage"), {})
    taken, given, cached = (count(said, f"{name}_tokens") for name in ("input", "output", "cached"))
    known = isinstance(cost := said.get("cost_usd"), int | float) and 0 <= cost < 10**6
    return Usage(taken, given, cached, float(said["cost_usd"]) if known else None)
