"""Briefs that each write a file of their own, and a batch of them on a real server."""

from tests.support.instance import Run, eventually


def brief(name, fixes=1):
    items = "\n".join(f"- F{number} (closes G1): Write line {number} of {name}.txt." for number in range(1, fixes + 1))
    return (
        f"# Add {name}\n\nSPEC: The file of <{name}> exists.\nCURRENT: It is missing.\nGAP:\n- G1: It is missing.\n"
        f"FIXES:\n{items}\nOUT OF SCOPE:\n- O1: The README.\n"
    )


def of(name, **move):
    """A scripted agent's move for the run that adds `name`."""
    return {"if": f"SPEC: The file of <{name}> exists", **move}


def writing(*names):
    return [of(name, sh=f"echo {name} > {name}.txt") for name in names]


def part(name, *covers, after=()):
    return {
        "title": f"Add {name}",
        "spec": f"The file of <{name}> exists.",
        "current": "It is missing.",
        "gaps": [{"id": "G1", "text": "It is missing."}],
        "fixes": [{"id": "F1", "text": f"Write {name}.txt.", "gaps": ["G1"]}],
        "out_of_scope": [],
        "covers": list(covers),
        "after": list(after),
    }


def entries(graph):
    """From each name to the names that it comes after."""
    return [{"name": name, "brief": brief(name), "after": list(after)} for name, after in graph.items()]


def landed(repository):
    """The names that were merged, oldest first."""
    subjects = repository.git("log", "--reverse", "--format=%s", "main").splitlines()
    return [subject.removeprefix("Add ") for subject in subjects if subject.startswith("Add ")]


class Batch:
    def __init__(self, instance, project, graph=None, **body):
        self.instance, self.project = instance, project
        self.id = instance.post(f"/projects/{project}/batches", {"briefs": entries(graph or {}), **body}, 201)["id"]

    def get(self):
        return self.instance.api.get(f"/batches/{self.id}").raise_for_status().json()

    def __repr__(self):
        return f"{self.get()}\n{self.decisions()}\n{self.instance.output[-3000:]}"

    def __getitem__(self, name):
        [found] = [each["id"] for each in self.get()["runs"] if each["title"] == f"Add {name}"]
        return Run(self.instance, found, self.project)

    def states(self):
        return {each["title"].removeprefix("Add "): each["state"] for each in self.get()["runs"]}

    def decisions(self):
        """The open ones that concern it."""
        shown, found = self.get(), self.instance.api.get("/decisions").json()["items"]
        runs = {each["id"] for each in shown["runs"]}
        return [each for each in found if each["id"] == shown["decision"] or runs & {each["run"], *each["waiting"]}]

    def until(self, look, seconds=90):
        return eventually(look, self.__repr__, seconds)

    def becomes(self, state):
        self.until(lambda: self.get()["state"] == state)

    def asks(self):
        """The decision that holds up the whole batch."""
        asked = self.until(lambda: self.get()["decision"])
        return next(each for each in self.decisions() if each["id"] == asked)

    def plans(self, count):
        def waiting():
            found = [each["plan_decision"] for each in self.get()["runs"] if each["plan_decision"]]
            return len(found) == count and found

        return self.until(waiting)

    def decide(self, decision, action, message=None):
        self.instance.post(f"/decisions/{decision['id']}", {"action": action, "message": message})
