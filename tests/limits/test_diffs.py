"""The limits on what is shown of a change, and on what its flags read, from both sides."""

from contextlib import closing

import pytest

from reviewqueue.runs.diff.rows import FULL_WIDTH, WIDTH
from tests.pages.browsing import member
from tests.pages.visitor import Visitor
from tests.risks.test_rules import flags
from tests.run_page.reading import added, address, change

__all__ = ["flags"]
pytestmark = pytest.mark.long
MB = 2**20


def text(size):
    return ("x" * 1023 + "\n") * (size // 1024) + "x" * (size % 1024)


def test_a_file_of_16_mb_is_shown_in_a_small_page_and_a_larger_one_is_only_named(capped):
    capped.trident.api.put("/pause", json={"paused": False}).raise_for_status()
    make = "yes $(printf %01023d 0) | head -c {} > {}".format
    build = {"build": {"sh": f"{make(16 * MB, 'at.txt')}; {make(16 * MB + 1, 'past.txt')}"}}
    try:
        run = capped.trident.run(capped.repo, build, plan_gate="auto")
        run.asks("merge")
    finally:
        capped.trident.api.put("/pause", json={"paused": True}).raise_for_status()

    with closing(Visitor(capped.trident, member(capped.trident, run.project))) as visitor:
        visitor.timeout = 60
        page = visitor.get(f"/runs/{run.id}/diff").text
        files = f"{address(visitor, f'/runs/{run.id}/diff')}/files"
        at, past = (visitor.get(f"{files}/{number}/new") for number in (1, 2))
    assert (len(page) < 200_000, "0" * WIDTH in page, page.count("too large to show")) == (True, True, 1)
    assert (len(at.content), past.status_code) == (16 * MB, 404)


def test_a_line_is_whole_up_to_its_width_and_cut_past_it(admin, new_run, repo):
    run = new_run()
    lines = ["§".rjust(width + more, "x") for width in (WIDTH, FULL_WIDTH) for more in (0, 1)]
    change(run, repo, {}, {"a.txt": "".join(f"{line}\n" for line in lines)})
    page = f"/runs/{run.pk}/diff"
    assert ["§" in line for line in added(admin.get(page).text)] == [True, False, False, False]

    wider = (admin.get(f"{address(admin, page)}/files/1/lines?at={at}&whole").text for at in range(4))
    assert ["§" in each for each in wider] == [True, True, True, False]


def test_a_file_is_flagged_once_it_gains_more_than_500_kb(flags):
    found = [flags({}, {"data.txt": "x" * size + "\n"}) for size in (500_000, 500_001)]
    assert ["large_or_binary" in each for each in found] == [False, True]


def test_a_small_change_to_a_file_that_is_too_large_to_read_is_flagged(flags):
    found = [flags({"data.txt": text(size)}, {"data.txt": "y" + text(size)[1:]}) for size in (8 * MB, 8 * MB + 1)]
    assert ["large_or_binary" in each for each in found] == [False, True]
