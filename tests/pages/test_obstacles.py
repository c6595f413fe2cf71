"""One card for all the runs that the same cause holds up."""

from tests.pages.records import at
from trident.jobs.advance import advance
from trident.jobs.models import Decision, Obstacle
from trident.jobs.obstacles import Obstructed, get_help
from trident.jobs.waiting import Stuck


def test_an_obstacle_is_one_card_that_can_be_parked_found_again_and_retried(admin, new_run, settings):
    settings.TRIDENT_UNDO_SECONDS = 0
    runs = [new_run(), new_run()]
    for run in runs:
        get_help(run, Obstructed("power", "The power is out", Stuck("power", "Nothing can run.")))
    obstacle = Obstacle.objects.get()
    advance(obstacle.pk)
    card = Decision.objects.get()
    assert admin.get(at(card)).text.count('href="/runs/') >= len(runs)
    assert [run.status for run in runs] == ["stuck", "stuck"]
    assert admin.post(at(card), {"action": "stop"}).status_code in (409, 422)

    admin.post(at(card), {"action": "park"})
    assert "Parked decisions" in admin.get("/").text
    admin.post(f"{at(card)}/resume")
    admin.post(at(card), {"action": "retry", "message": "It is back."})
    advance(obstacle.pk)
    for run in runs:
        assert (run.waiting_on, run.messages.get().text) == ("", "It is back.")
