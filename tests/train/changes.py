"""Named changes for one scripted Forge: each brief's name picks the shell command that builds or fixes it."""

from tests.support.instance import BRIEF, Run, eventually


def forge(build, fix=None):
    def moves(commands):
        as_move = {name: each if isinstance(each, dict) else {"sh": each} for name, each in commands.items()}
        return [{"if": f"Record the work of {name} here", **move} for name, move in as_move.items()]

    return {"build": moves(build), "fix": moves(fix or {})}


def own_files(names):
    return {name: f"echo {name} > {name}.txt" for name in names}


def submit(trident, project, name, *after):
    brief = BRIEF.replace("Record the work", f"Record the work of {name} here")
    body = {"brief": brief} | ({"after": [run.id for run in after]} if after else {})
    return Run(trident, trident.post(f"/projects/{project}/runs", body, 201)["id"], project)


def waits(run, words):
    eventually(lambda: words in (run["waiting_on"] or ""), run.__repr__)


def rests_on(run, start):
    """Until it is back at its card, on top of `start`."""

    def is_there():
        return run.get("/receipt")["start"] == start and "decide on the merge" in (run["waiting_on"] or "")

    eventually(is_there, run.__repr__)
    return run.asks("merge")


def landed(repository, count):
    """The last commits of main, oldest first."""
    return repository.git("rev-list", "--reverse", f"-{count}", "main").split()


def changed(repository, commit):
    return repository.git("diff-tree", "-r", "--name-only", f"{commit}^", commit).split()
