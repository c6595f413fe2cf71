"""Diff pages as a person reads them, through the test client."""

import html
import re

from tests.pages.records import ask

ROW = re.compile(
    r'<div class="diff-line (\w*)" id="L(\d+)-\d+"><span>(\d*)</span><span>(\d*)</span>.*?<code>(.*?)</code></div>',
    re.S,
)
MORE = re.compile(r'<button class="fold more" hx-get="([^"]+/files/[^"]+)".*?</button>', re.S)
GAP = re.compile(r'<div class="gap".*?hx-get="([^"]+)".*?</div>', re.S)


def take(run, repo, start=None):
    """Makes the repository's tip the run's head."""
    run.head = run.project.remote.tips("main")["main"]
    run.start = start or run.start
    run.policy = run.policy or run.start
    run.save()


def change(run, repo, before, after):
    start = repo.commit(before) if before else repo.tip()
    repo.commit(after)
    take(run, repo, start)


def merge_card(run):
    run.decisions.filter(state="open").update(state="withdrawn")
    return ask(run, "merge", **run.binding, flags=[])


def whole(client, path, *, unfold=False):
    """The page with every lazy portion in its place."""
    page = client.get(path).text
    for pattern in [MORE, GAP][: 1 + unfold]:
        while pattern.search(page):
            page = pattern.sub(lambda found: client.get(html.unescape(found[1])).text, page)
    return page


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def rows(page, *kinds):
    """The kind, old number, new number and text of each line."""
    found = [(kind, int(old or 0), int(new or 0), plain(code)) for kind, _, old, new, code in ROW.findall(page)]
    return [row for row in found if not kinds or row[0] in kinds]


def added(page):
    return [text for *_, text in rows(page, "added")]


def open_files(page):
    found = re.findall(r'class="opener" aria-expanded="(\w+)".*?<bdi>([^<]*)</bdi></code>', page, re.S)
    return [html.unescape(name) for state, name in found if state == "true"]


def address(client, path):
    """Where the page's own requests go."""
    return re.search(r'"(/runs/\d+/diff/[^/"]+)/', client.get(path).text)[1]


def line_above(page, words):
    """The text of the line under which these words stand."""
    return rows(page[: page.rindex(words)])[-1][3]


def numbered(count, word="line"):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))
