"""Random dependencies, failures and decisions, through a real server. Each seed gives one graph and its failures."""

import random

import pytest

from tests.support.instance import eventually
from tests.train.changes import changed, forge, landed, submit

NAMES = "abcdefg"
# No two changes may take the same number, and none may be marked as bad.
CHECK = "test ! -f bad && test $(ls | grep -c '^number-') -le 1"
FATES = ["fine", "fine", "fails once", "clashes", "clashes", "conflicts", "conflicts", "sent back", "sent back"]
ENDS = ["never passes", "crashes", "stopped"]


def script(fates):
    build, fix = {}, {}
    for name, fate in fates.items():
        more = {"fails once": "touch bad", "never passes": "touch bad", "crashes": "false"}
        more |= {"clashes": f"touch number-{name}", "conflicts": f"echo {name} > shared.txt"}
        build[name] = f"echo {name} > {name}.txt && {more.get(fate, 'true')}"
        mend = f"rm -f bad number-{name}" + (f"; echo {name} > shared.txt" if fate == "conflicts" else "")
        fix[name] = f"echo again >> {name}.txt" + ("" if fate == "never passes" else f"; {mend}")
    return forge(build, fix)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(1, 4))
def test_nothing_lands_before_its_dependencies_and_every_run_ends_or_asks(trident, repo, origin, seed):
    dice = random.Random(seed)
    parents = {name: [each for each in NAMES[:n] if dice.random() < 0.3] for n, name in enumerate(NAMES)}
    fates = {name: dice.choice(FATES) for name in NAMES} | {dice.choice(NAMES[2:]): dice.choice(ENDS)}
    project = trident.project(origin, script(fates), plan_gate="auto", checks={"tests": CHECK}, max_rounds=5)
    runs, held = {}, set()
    for name in NAMES:
        runs[name] = submit(trident, project, name, *(runs[each] for each in parents[name]))
        if fates[name] in ENDS or held & set(parents[name]):
            held.add(name)
    to_send_back = {name for name in NAMES if fates[name] == "sent back"}

    def decide_one():
        """As a person who takes the cards in any order. Says whether all has come to rest."""
        name = dice.choice(NAMES)
        if (card := runs[name].open_decision()) and card["kind"] == "merge":
            if fates[name] == "stopped":
                runs[name].stop()
            else:
                body = (
                    {"action": "request_changes", "message": "More"} if name in to_send_back else {"action": "approve"}
                )
                if trident.api.post(f"/decisions/{card['id']}", json=body).is_success:
                    to_send_back.discard(name)
        return all(map(is_at_rest, NAMES))

    def is_at_rest(name):
        run = runs[name].get()
        if name not in held:
            return run["state"] == "merged"
        if "Waiting for run" in (run["waiting_on"] or ""):
            return bool(held & set(parents[name]))
        return fates[name] in ENDS and run["state"] == ("stopped" if fates[name] == "stopped" else "stuck")

    eventually(decide_one, lambda: f"{parents} {fates} {[run.get() for run in runs.values()]}", seconds=180)

    commits = {name: run["merge_commit"] for name, run in runs.items() if name not in held}
    order = landed(origin, 100)[1:]
    assert sorted(order) == sorted(commits.values())
    assert all(runs[name].open_decision() for name in held if runs[name]["state"] == "stuck")
    for name, commit in commits.items():
        assert all(order.index(commits[each]) < order.index(commit) for each in parents[name])
        assert set(changed(origin, commit)) - {"shared.txt", f"number-{name}"} == {f"{name}.txt"}
        files = origin.files(commit)
        assert "bad" not in files
        assert sum(each.startswith("number-") for each in files) <= 1
