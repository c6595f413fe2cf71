"""The editor's round trips, through a real server, in a repository of 7,000 files."""

import json
from itertools import count

import httpx

from briefs.block import MAX_BYTES
from tests.benchmarks.timing import Row, ms, p95_within, spread, timed
from tests.editor.tabs import FEES, FILES
from tests.editor.writing import signed_in
from tests.pages.browsing import member
from tests.support.instance import Instance
from tests.support.repository import Repository

MODULES, OPEN_BRIEFS, ROUNDS = 7000, 200, 200
SOURCE = "".join(f"def step_{{0}}_{line}(total):\n    return total + {line}\n\n\n" for line in range(40))
QUOTE = "\n> An unpaid invoice accrues a monthly fee.\n>\n> — `docs/spec.md` § 7.2 Late fees @ 5d20f7b1c2d3"
USUAL = FEES.replace("An unpaid invoice accrues a monthly fee.", QUOTE).replace(
    "amount.", "amount. `step_12_3()` in `area12/module12.py:14` adds it, and so does area7/module{}.py."
)
LONG = {
    "prose": "The total is rounded once, after tax, for each invoice.\n",
    "citations": "See `area7/module7.py:3` and step_{0}_x() in area9/missing{0}.py.\n",
    "short lines": "a\n",
}


def editor(folder):
    repository = Repository.create(folder / "repo", FILES)
    repository.write({f"area{n % 100}/module{n}.py": SOURCE.format(n) for n in range(MODULES)})
    repository.git("add", ".")
    repository.git("commit", "-m", "Add the modules")
    with Instance(folder / "trident") as trident:
        project = trident.project(repository)
        with httpx.Client(base_url=trident.url, trust_env=False, timeout=120) as client:
            signed_in(client, member(trident, project))
            yield from _measure(client, project)


def _measure(client, project):
    sequence = count(1)

    def send(action, text, tab="tab-0"):
        # The first of the open briefs is the one that is being written.
        brief = 1 if action == "lint" else None
        copy = json.dumps({"project": project, "brief": brief, "source": text, "tab": tab, "sequence": next(sequence)})
        headers = {"X-CSRFToken": client.cookies["csrftoken"]}
        return timed(lambda: client.post(f"/editor/{action}", data={"copy": copy}, headers=headers).raise_for_status())

    for number in range(OPEN_BRIEFS):
        send("save", FEES.replace("fee", f"topic{number}").replace("10 days", f"until day{number}"), f"tab-{number}")
    yield "First lint, with nothing cached", ms(send("lint", USUAL))
    lints = [send("lint", USUAL.format(number)) for number in range(ROUNDS)]
    yield p95_within(0.03, f"Lint a usual brief, in {MODULES:,} files beside {OPEN_BRIEFS} open briefs", lints)
    yield "Autosave", spread([send("save", USUAL.format(number)) for number in range(ROUNDS)])
    paths = f"/editor/projects/{project}/paths"
    completions = [timed(lambda n=n: client.get(paths, params={"typed": f"module{n}"})) for n in range(ROUNDS)]
    yield "Complete a path", spread(completions)
    for name, line in LONG.items():
        filler = "".join(map(line.format, range(MAX_BYTES // 2)))
        texts = [FEES.replace("amount.", f"amount.\n{filler[: size - 1000]}") for size in (MAX_BYTES // 4, MAX_BYTES)]
        short, long = (send("lint", text) for text in texts)
        # Four times the text. A cost that grew with its square would be sixteen times.
        yield Row(f"Lint 64 KB and 256 KB of {name}", f"{ms(short)} and {ms(long)}", "8 times", long <= 8 * short)
