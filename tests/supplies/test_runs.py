"""Variables, secrets, files, services and open hosts, as a whole run sees them."""

import pytest

from tests.pages.browsing import in_django
from tests.support.instance import AUTO, PYTHON, Instance, eventually
from tests.support.repository import Repository

# No other test may use it, since the whole of the shared database is searched for it.
TOKEN = "tok-8a3d5c1f6e"
ENV_FILE = f"DEBUG=1\nAPI_TOKEN={TOKEN}\n"
GET = f"{PYTHON} -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1], timeout=20).read())'"


def give(trident, project, what, value, *given_to, **more):
    answer = trident.api.put(f"/projects/{project}/{what}", json={"value": value, "given_to": given_to, **more})
    assert answer.status_code == 200, answer.text


def logs(run):
    return {each["role"]: each["log"] for each in run.attempts()}


def test_each_gets_only_what_was_given_to_it_and_no_log_shows_a_secret(trident, repo):
    look = 'echo "has $(env | grep -o "^FOR_[A-Z]*"; ls -d .for-* ~/.for-* 2>/dev/null | sed s,.*/,,)" | xargs'
    blurt = "env | grep ^FOR_; cat .for-* ~/.for-* 2>/dev/null || true"
    script = f"{look}; {blurt}; echo mode=$MODE"
    agents = {role: {"sh": script} for role in ("plan", "review")}
    report = """printf '{"summary": "I used %s."}' $FOR_AGENTS"""
    agents["build"] = {"sh": f"{script}; touch work.txt; echo; {report}", "raw": ""}
    project = trident.project(repo, agents, agents, setup=script, checks={"look": script}, **AUTO)
    for audience in ("setup", "checks", "agents"):
        give(trident, project, f"variables/FOR_{audience.upper()}", f"{TOKEN}-{audience}", audience)
        give(trident, project, f"files/.for-{audience}", f"token={TOKEN}-tree-{audience}", audience)
        give(trident, project, f"files/~/.for-{audience}-home", f"token={TOKEN}-home-{audience}", audience)
    give(trident, project, "variables/MODE", "testing", "checks", secret=False)
    run = trident.submit(project)
    run.merges()

    audiences = {"setup": "setup", "check": "checks", "plan": "agents", "build": "agents", "review": "agents"}
    for role, audience in audiences.items():
        has = logs(run)[role].split("\n")[0].split()
        assert set(has) == {"has", f"FOR_{audience.upper()}", f".for-{audience}", f".for-{audience}-home"}, role
        assert f"FOR_{audience.upper()}=***" in logs(run)[role]
    assert "mode=testing" in logs(run)["check"]
    assert repo.files() == ["README.md", "work.txt"]
    assert (
        TOKEN
        not in f"{run.attempts()} {run.get('/receipt')} {trident.api.get(f'/projects/{project}/environment').text}"
    )
    kept = [path for folder in ("checkouts", "database") for path in (trident.home / folder).rglob("*")]
    assert not [path for path in kept if path.name.startswith(".for-")]
    assert not [
        path for path in kept if "database" in path.parts and path.is_file() and TOKEN.encode() in path.read_bytes()
    ]


def test_an_ignored_file_is_never_committed_though_forge_unignores_and_forces_it(trident, tmp_path):
    repo = Repository.create(tmp_path / "repo", {".gitignore": ".env.local\n"})
    forge = {"build": {"sh": "git add --force .env.local && git commit -qm mine && : >.gitignore && touch work.txt"}}
    project = trident.project(repo, forge, checks={"tests": "grep -q DEBUG=1 .env.local"}, **AUTO)
    give(trident, project, "files/.env.local", ENV_FILE, "checks", "agents")
    trident.submit(project).merges()
    assert repo.files() == [".gitignore", "README.md", "work.txt"]


@pytest.mark.parametrize(
    "slip",
    [
        "mv config settings",
        pytest.param("cp config/.env README.md && mkdir settings", marks=pytest.mark.long),
        pytest.param(f"mkdir settings && echo 'token = \"{TOKEN}\"' >settings/a.py", marks=pytest.mark.long),
    ],
)
def test_a_copy_of_a_secret_is_handed_back_to_forge_with_its_other_work_kept(trident, repo, slip):
    repair = {"if": "which is never committed", "sh": "rm -r settings; git checkout README.md"}
    project = trident.project(repo, {"build": [repair, {"sh": f"echo kept >work.txt; {slip}"}]}, **AUTO)
    give(trident, project, "files/config/.env", ENV_FILE, "agents")
    run = trident.submit(project)
    run.merges()
    assert [each["state"] for each in run.attempts("build")] == ["broken", "done"]
    assert (repo.files(), repo.show("work.txt")) == (["README.md", "work.txt"], "kept")
    assert TOKEN not in repo.git("log", "--all", "--patch")


@pytest.mark.long
def test_a_file_is_not_written_through_a_link_that_leaves_the_checkout(trident, repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    project = trident.project(repo, {"build": {"sh": f"ln -s {outside} config"}}, **AUTO)
    give(trident, project, "files/config/.env", ENV_FILE, "checks")
    assert "leads out of the room" in str(trident.submit(project).asks("stuck"))
    assert list(outside.iterdir()) == []


@pytest.mark.long
def test_a_secret_that_is_changed_while_an_attempt_runs_stays_masked(trident, repo):
    forge = {"plan": {"sh": "echo early $KEY", "wait": "rotated", "then": "echo late $KEY"}}
    project = trident.project(repo, forge)
    give(trident, project, "variables/KEY", TOKEN, "agents")
    run = trident.submit(project)
    run.waits_for("rotated")
    assert "early ***" in logs(run)["plan"]
    trident.api.delete(f"/projects/{project}/variables/KEY").raise_for_status()
    trident.signal("rotated")
    run.asks("plan")
    assert "late ***" in logs(run)["plan"]


@pytest.mark.long
def test_an_outsiders_run_gets_no_secret_and_no_host_until_a_person_approves_its_plan(trident, repo, web):
    server = web()
    look = f"echo key=$KEY; {GET} {server.url}/$1 || echo no-host"
    forge = {"plan": {"sh": look}, "build": {"sh": f"{look}; touch work.txt"}}
    project = trident.project(repo, forge, open_hosts=[server.host])
    give(trident, project, "variables/KEY", TOKEN, "agents")
    run = trident.submit(project)
    run.asks("plan")
    server.seen.clear()
    in_django(trident, f"from trident.jobs.models import Job; Job.objects.filter(pk={run.id}).update(outsider=True)")
    run.decide("plan", "request_changes", "Again.")
    eventually(lambda: len(run.attempts("plan")) == 2)
    run.asks("plan")
    assert ("key=\n" in logs(run)["plan"], "no-host" in logs(run)["plan"], server.seen) == (True, True, [])
    run.decide("plan")
    run.asks("merge")
    assert ("key=***" in logs(run)["build"], len(server.seen)) == (True, 1)


def test_forge_and_the_checks_find_the_repositorys_service_and_the_admins_open_host(trident, tmp_path, web):
    server = web()
    declared = f"""
        [services.web]
        command = 'cd $SERVICE_DIR; echo served >page; exec {PYTHON} -m http.server -b 127.0.0.1 $PORT'
        port = 8123
        env = {{ PAGE = "http://127.0.0.1:{{port}}/page" }}
    """
    repo = Repository.create(tmp_path / "repo", {"trident.toml": declared})
    fetch = f"{GET} $PAGE && {GET} {server.url}"
    forge = {"build": {"sh": f"({fetch}) >work.txt"}}
    trident.run(repo, forge, checks={"tests": fetch}, open_hosts=[server.host], **AUTO).merges()
    assert repo.show("work.txt") == "b'served\\n'\nb'hello'"
    assert len(server.seen) == 2


def test_a_service_that_does_not_start_is_a_breakdown_with_its_log_and_costs_no_round(trident, repo):
    services = {"search": {"command": "echo the index is corrupt; exit 3", "ready": "false"}}
    run = trident.run(repo, services=services, **AUTO)
    stuck = str(run.asks("stuck"))
    assert "The service “search” ended with status 3" in stuck
    assert "the index is corrupt" in stuck
    run.configure(services={"search": {"command": "sleep 600", "ready": "true"}})
    run.decide("stuck", "retry")
    run.merges()
    assert run["round"] == 1


@pytest.mark.long
def test_parallel_runs_each_have_an_empty_postgresql_and_redis(trident, tmp_path):
    declared = '[services.postgres]\nuser = "shop"\ndatabase = "shop-test"\n[services.redis]\n'
    repo = Repository.create(tmp_path / "repo", {"trident.toml": declared})
    use = (
        'psql "$DATABASE_URL" -qc "create table mine (n int)" && createdb another'
        ' && test "$(redis-cli -u "$REDIS_URL" incr visits)" = 1'
    )
    forge = {"build": {"sh": f"{use} && mktemp -p .", "wait": "both-have-databases"}}
    project = trident.project(repo, forge, checks={"one": use, "two": use}, plan_gate="auto")
    runs = [trident.submit(project), trident.submit(project)]
    for run in runs:
        run.waits_for("both-have-databases")
    trident.signal("both-have-databases")
    for run in runs:
        run.asks("merge")
        assert run["round"] == 1


@pytest.mark.long
def test_a_run_with_a_secret_and_a_database_is_merged_through_the_runtime(tmp_path, repo):
    with Instance(tmp_path / "Application Support", {"TRIDENT_SANDBOX": "runtime"}) as trident:
        use = 'git log --oneline && psql -c "create table mine ()" && cat .env.local && test ! -e /repo'
        forge = {"build": {"sh": f"{use} && mkdir .vscode && echo {{}} | tee .vscode/settings.json .mcp.json"}}
        settings = {"setup": "echo cached >~/cache", "checks": {"tests": f"{use} && cat ~/cache"}, "plan_gate": "auto"}
        project = trident.project(repo, forge, services={"postgres": {}}, **settings)
        give(trident, project, "files/.env.local", ENV_FILE, "checks", "agents")
        run = trident.submit(project)
        eventually(lambda: run.attempts("check"))
        run.decide("merge")
        run.merges()
        assert TOKEN not in str(run.attempts())
    assert repo.files() == [".mcp.json", ".vscode/settings.json", "README.md"]
