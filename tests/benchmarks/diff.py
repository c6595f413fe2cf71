"""The run page in Chromium: the first screen of a large diff, and an agent that floods its log."""

import shutil
import statistics
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.benchmarks.timing import Row, ms
from tests.pages.browsing import DESKTOP, QUIET, member, sign_in
from tests.support.instance import Instance
from tests.support.repository import Repository

SAMPLES = 5
FUNCTION = '''def share_{0}(payment: int, invoices: list[int]) -> int:
    """Apply a payment to what is still owed."""
    owed = sum(invoice * {0} for invoice in invoices)
    return min(payment, owed)  # Never more than is owed.

'''
# The files before, and what Forge does to them. Each diff has 20,000 changed lines.
EDIT = "find . -name '*.py' | xargs sed -i 's/payment/amount/; s/invoice /bill /; s/^$/# Done./'"
SHAPES = {
    "one new file": ({"seed": 4000}, "cp seed new.py"),
    "one file, 5,000 places": ({"all.py": 5000}, "sed -i 's/invoice /bill /; s/min(/max(/' all.py"),
    "2,000 files": ({f"package_{n // 50}/module_{n}.py": 1 for n in range(2000)}, EDIT),
}
TIMES = """() => new Promise(done => new PerformanceObserver(() => {
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    if (paint) done([performance.getEntriesByType("navigation")[0].responseEnd, paint.startTime]);
}).observe({type: "paint", buffered: true}))"""
WATCH_FRAMES = """() => {
    window.gaps = [];
    let last = performance.now();
    requestAnimationFrame(function frame(now) { gaps.push(now - last); last = now; requestAnimationFrame(frame); });
}"""


@contextmanager
def _browsing(folder):
    with Instance(folder / "trident") as trident, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield trident, browser.new_page(viewport=DESKTOP)


def _opened(page, url):
    """Seconds to the server's whole answer, and to the first paint."""
    page.goto(url)
    times = page.evaluate(TIMES)
    page.wait_for_load_state("networkidle")  # Or what this page loads later would slow the next sample.
    return [milliseconds / 1000 for milliseconds in times]


def diff(folder):
    """Every sample is the first visit to its diff, so nothing of it is cached."""
    with _browsing(folder) as (trident, page):
        for number, (shape, (files, edit)) in enumerate(SHAPES.items()):
            sources = {
                name: "".join(FUNCTION.format(f"{index}{n}") for n in range(size))
                for index, (name, size) in enumerate(files.items())
            }
            repo = Repository.create(folder / f"repo-{number}", sources)
            project = trident.project(repo, {"build": {"sh": f"{edit}; date +%N > zz"}}, plan_gate="auto")
            runs = [trident.submit(project) for _ in range(SAMPLES)]
            for run in runs:
                run.asks("merge")
            page.context.clear_cookies()
            sign_in(page, trident, member(trident, project))
            answers, paints = zip(*(_opened(page, f"{trident.url}/runs/{run.id}/diff") for run in runs), strict=True)
            measured = f"median {ms(statistics.median(paints))}, worst {ms(max(paints))}"
            server = f"the server's part is {ms(statistics.median(answers))}"
            what = f"First screen of a 20,000-line diff: {shape}"
            yield Row(what, f"{measured}; {server}", "median 300 ms", statistics.median(paints) <= 0.3)


def output(folder):
    step = r"$ pytest tests/test_payments.py -k shares_add_up_%.0f\n    19 passed in 0.31s"
    megabyte = f"""seq -f "$(printf '%b' '{step}')" ${{n}}00000 ${{n}}99999 | head -c 1000000"""
    flood = f"for n in $(seq 100); do {megabyte}; sleep .1; done"
    with _browsing(folder) as (trident, page):
        forge = {"build": {"wait": "flood", "then": f"{flood}; echo; echo 1 > a"}}
        run = trident.run(Repository.create(folder / "repo"), forge, plan_gate="auto")
        sign_in(page, trident, member(trident, run.project))
        run.waits_for("flood")
        url = f"{trident.url}/runs/{run.id}/attempts/{run.attempts('build')[0]['id']}"
        page.goto(url)
        page.evaluate(WATCH_FRAMES)
        trident.signal("flood")
        page.get_by_role("link", name="Open the card").wait_for(timeout=120_000)
        yield "Longest frame while an agent prints 100 MB", ms(max(page.evaluate("gaps")) / 1000)
        yield "Opening that attempt afterwards", ms(_opened(page, url)[1])
