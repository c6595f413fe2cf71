import random

from briefs.actions import create_brief, write
from reviewqueue.batches.graph import laid_out
from tests.batches.stage import brief
from tests.pages.conftest import admin, people, project  # noqa: F401
from trident.pipeline.models import Batch


def test_each_role_may_do_only_its_part_and_a_brief_starts_only_as_it_was_seen(people, project):  # noqa: F811
    draft = create_brief(people.author.user, project, brief("a"))
    address, form = f"/batches/new/{project.name}?brief={draft.pk}", {"key": "once", "seen": "0"}
    assert [each.post(address, form).status_code for each in (people.outsider, people.viewer)] == [404, 403]

    write(draft, brief("b"), "Add b")
    assert "has changed since" in people.author.post(address, form).text
    assert not Batch.objects.exists()
    [page] = {people.author.post(address, form | {"seen": "1"}).url for _ in range(2)}

    assert [each.get(page).status_code for each in (people.outsider, people.viewer)] == [404, 200]
    assert "Add b" not in people.outsider.get("/batches").text
    for action in ("stop", "resume", "plans"):
        everyone = (people.outsider, people.author, people.maintainer)
        assert [each.post(f"{page}/{action}").status_code for each in everyone] == [404, 403, 302]


def test_no_rail_of_the_graph_passes_through_a_run_that_it_does_not_join():
    chance = random.Random(8)
    for _ in range(50):
        after = {run: {each for each in range(run) if chance.random() < 0.15} for run in range(14)}
        dots = laid_out(after).dots
        for later, earlier in ((run, each) for run in after for each in after[run]):
            (x, top), (_, bottom) = dots[earlier], dots[later]
            assert top < bottom
            assert not [run for run, (at, y) in dots.items() if at == x and top < y < bottom]
