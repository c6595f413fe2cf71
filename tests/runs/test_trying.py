"""Looking at a change: fetching it, and what its checks left."""

import re
import subprocess

import httpx

from tests.pages.browsing import PASSWORD, member
from tests.support.instance import AUTO
from tests.support.repository import ENV

PNG = r"printf '\x89PNG\r\n\x1a\n'"


def shell(command, repo):
    return subprocess.run(command, shell=True, cwd=repo.path, env=ENV, capture_output=True, text=True)


def signed_in(trident, *projects):
    client = httpx.Client(base_url=trident.url, trust_env=False, follow_redirects=True)
    form = client.get("/")
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    client.post(
        form.url, data={"username": member(trident, *projects), "password": PASSWORD, "csrfmiddlewaretoken": token}
    )
    return client


def test_one_command_fetches_a_stuck_runs_unpushed_work_and_nothing_else(trident, repo, origin):
    run = trident.run(origin, checks={"tests": "test ! -f work.txt"}, max_rounds=1, **AUTO)
    run.asks("stuck")
    assert origin.branches() == ["main"]
    command = run.get("/checkout")["command"]

    assert shell(command, repo).returncode == 0
    assert (repo.tip(), repo.git("branch", "--show-current")) == (run["head"], run["branch"])
    url = command.split()[2]
    assert repo.git("ls-remote", url).split() == [run["head"], f"refs/heads/{run['branch']}"]
    assert "fetching only" in shell(f"git push {url} HEAD", repo).stderr
    assert "not valid" in shell(f"git ls-remote {url.replace(f'/{run.id}-', f'/{run.id + 1}-')}", repo).stderr

    run.decide("stuck", "retry")
    run.asks("stuck")
    assert (shell(command, repo).returncode, repo.show("work.txt")) == (0, "round 1\nround 2")
    mine = repo.commit({"mine.txt": "x\n"})
    shell(command, repo)
    assert repo.tip(run["branch"]) == mine


def test_the_command_stops_working_when_its_person_loses_the_project(trident, repo, origin):
    run = trident.run(origin, plan_gate="auto")
    run.asks("merge")
    viewer, role = trident.client("passing-viewer"), f"/projects/{run.project}/members/passing-viewer"
    trident.api.put(role, json={"role": "viewer"})
    command = viewer.get(f"/runs/{run.id}/checkout").json()["command"]
    trident.api.put(role, json={"role": None})
    assert "not valid" in shell(command, repo).stderr


def test_what_checks_leave_is_served_without_scripts_and_never_through_a_link(own_trident, origin, tmp_path):
    (tmp_path / "secret").write_text("planted-secret")
    leave = (
        f"mkdir out; {PNG} > out/a.png; echo '<script>1</script>' | tee out/b.html > $'out/c.png\\n'; mkfifo out/pipe;"
        f" ln -s {tmp_path}/secret out/link; ln -s {tmp_path} out/folder; truncate -s 11M out/huge"
    )
    run = own_trident.run(origin, checks={"shots": leave, "later": "true"}, artifacts="out", plan_gate="auto")
    card = run.asks("merge")
    maintainer = signed_in(own_trident, run.project)

    links = set(re.findall(r"/artifacts/\d+", maintainer.get(f"/decisions/{card['id']}").text))
    served = [maintainer.get(link) for link in sorted(links)]
    assert [each.headers["content-type"].split(";")[0] for each in served] == ["image/png", "text/html", "text/plain"]
    assert all(each.headers["content-security-policy"].startswith("sandbox;") for each in served)
    assert all(each.headers["x-content-type-options"] == "nosniff" for each in served)
    assert "1 artifacts left out" in run.attempts("check")[-1]["log"]
    assert signed_in(own_trident).get(links.pop()).status_code == 404
