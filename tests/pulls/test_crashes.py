import pytest

from tests.pulls.stage import asks_again, waits
from tests.support.github.merges import run_queue
from tests.support.instance import eventually


@pytest.mark.long
def test_a_kill_in_the_midst_of_a_reply_a_stop_a_resume_and_a_queued_merge_repeats_nothing(stage, own_trident):
    replies = [{"to": "P1", "text": "Because of F1."}]
    stage = stage({"fix": {"result": {"replies": replies}}}, trident=own_trident)
    stage.rules.queue = True
    run, pull = stage.offered()
    card = run.open_decision()
    fatal = ["/replies", f"/issues/{pull.number}/comments", *[f"/pulls/{pull.number}"] * 2, "/merge-async"]

    def kill(call):
        if fatal and call.path.endswith(fatal[0]):
            del fatal[0]
            own_trident.kill()

    def restart():
        own_trident.server.wait(timeout=120)
        own_trident.start()

    stage.github.after_write = kill
    stage.review(pull, at_line="Why?")
    restart()
    asks_again(run, card)
    own_trident.post(f"/runs/{run.id}/stop")
    restart()
    restart()
    eventually(lambda: run["pull_request"]["state"] == "closed", run.__repr__)
    run.resume()
    restart()
    run.decide("merge")
    restart()
    waits(run, "in the merge queue")
    run_queue(pull)

    assert run.merges() == pull.merge_commit
    assert not run["pull_request"]["by_hand"]
    _, answer = pull.comments
    assert "Because of F1." in answer["body"]
    assert (len(stage.pulls), len(stage.comments(pull))) == (1, 1)
