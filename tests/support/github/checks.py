"""Routes for check runs, workflow runs, job logs and commit statuses. A test plays CI with `report`."""

from dataclasses import dataclass, field

from tests.support.github.routing import Refusal, route
from tests.support.github.world import next_id

ACTIONS = "github-actions"


@dataclass
class Ci:
    runs: list = field(default_factory=list)
    statuses: list = field(default_factory=list)
    logs: dict = field(default_factory=dict)
    # The id of each commit's one workflow run.
    workflows: dict = field(default_factory=dict)

    def runs_on(self, commit):
        return list({run["name"]: run for run in self.runs if run["head_sha"] == commit}.values())

    def statuses_on(self, commit):
        return list({status["context"]: status for on, status in self.statuses if on == commit}.values())

    def jobs_on(self, commit):
        return [run for run in self.runs_on(commit) if run["app"]["slug"] == ACTIONS]

    def passed(self, commit):
        runs = {run["name"] for run in self.runs_on(commit) if run["conclusion"] in ("success", "neutral", "skipped")}
        return runs | {status["context"] for status in self.statuses_on(commit) if status["state"] == "success"}

    def is_green(self, commit):
        names = {run["name"] for run in self.runs_on(commit)} | {each["context"] for each in self.statuses_on(commit)}
        return names == self.passed(commit)


def report(repo, commit, conclusion="success", name="tests", *, log="", app=ACTIONS, summary=None):
    """A check run, which is under way while `conclusion` is None. Another of the same name is a re-run."""
    with repo.github.lock:
        ci, number = repo.part(Ci), next_id()
        run = {"id": number, "name": name, "head_sha": commit, "html_url": f"{repo.web_url}/runs/{number}"}
        run |= {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}
        suite = ci.workflows.setdefault(commit, next_id()) if app == ACTIONS else next_id()
        ci.runs.append(run | {"app": {"slug": app}, "check_suite": {"id": suite}, "output": {"summary": summary}})
        ci.logs[number] = "".join(f"2020-01-01T00:00:00.0000000Z {line}\n" for line in log.splitlines())
        sender = repo.github.user(f"{app}[bot]", "Bot")
        repo.emit("check_run", sender, action="completed" if conclusion else "created", check_run=ci.runs[-1])


@route("GET", "/repos/{owner}/{repo}/commits/{ref}/check-runs", needs="checks:read")
def list_check_runs(call):
    runs = call.repo.part(Ci).runs_on(call["ref"])
    return {"total_count": len(runs), "check_runs": call.page(runs)}


@route("GET", "/repos/{owner}/{repo}/actions/runs", needs="actions:read")
def list_workflow_runs(call):
    ci, runs = call.repo.part(Ci), []
    for commit, number in ci.workflows.items():
        if call.query.get("head_sha", commit) == commit:
            ends = {job["conclusion"] for job in ci.jobs_on(commit)}
            conclusion = None if None in ends else min(ends - {"success", "skipped"}, default="success")
            run = {"id": number, "name": "CI", "workflow_id": 1, "check_suite_id": number, "event": "pull_request"}
            run |= {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}
            runs.append(run | {"head_sha": commit, "html_url": f"{call.repo.web_url}/actions/runs/{number}"})
    return {"total_count": len(runs), "workflow_runs": call.page(runs)}


@route("GET", "/repos/{owner}/{repo}/actions/runs/{run_id}/jobs", needs="actions:read")
def list_jobs(call):
    ci, shown = call.repo.part(Ci), ("id", "name", "head_sha", "html_url", "status", "conclusion")
    jobs = [job for commit, number in ci.workflows.items() if number == call["run_id"] for job in ci.jobs_on(commit)]
    return {"total_count": len(jobs), "jobs": [{name: job[name] for name in shown} for job in call.page(jobs)]}


@route("GET", "/repos/{owner}/{repo}/actions/jobs/{job_id}/logs", needs="actions:read")
def locate_log(call):
    return 302, None, {"Location": f"{call.github.url}/storage/{call.repo.id}/{call['job_id']}"}


@route("GET", "/storage/{repository}/{job}", described=False)
def download_log(call):
    if "Authorization" in call.headers:
        raise Refusal(403, "The storage host takes no token of GitHub's.")
    repo = next(repo for repo in call.github.repos if repo.id == int(call["repository"]))
    return repo.part(Ci).logs[int(call["job"])].encode("utf-8-sig")


@route("GET", "/repos/{owner}/{repo}/commits/{ref}/status", needs="statuses:read")
def combined_status(call):
    statuses = call.repo.part(Ci).statuses_on(call["ref"])
    states = {status["state"] for status in statuses}
    state = "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending"
    return {"state": state, "sha": call["ref"], "total_count": len(statuses), "statuses": call.page(statuses)}


@route("POST", "/repos/{owner}/{repo}/statuses/{sha}", needs="statuses:write", role="write")
def add_status(call):
    if call["sha"] not in call.repo.git.git("rev-list", "--all").split():
        raise Refusal(422, f"No commit found for SHA: {call['sha']}")
    status = {"id": next_id(), "context": "default", "description": None, "target_url": None} | call.body
    call.repo.part(Ci).statuses.append((call["sha"], status))
    call.repo.emit("status", call.user, sha=call["sha"], **status)
    return 201, status
