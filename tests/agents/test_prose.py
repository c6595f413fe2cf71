import pytest

from tests.runs.test_real_clis import model
from tests.support import clis
from tests.support.instance import AUTO, eventually
from tests.support.model_server import ModelServer
from trident.agents.prose import reply_in
from trident.agents.protocol import Usage


@pytest.mark.parametrize(
    ("message", "is_result"),
    [
        (' {"met": true}\n', True),
        ('```json\n{"met": true}\n```', True),
        ('Here is my review.\n\n```\n{"met": true}\n```\n', True),
        ('All tests pass.\n\n{\n  "met": true\n}', True),
        ('I ran:\n```\npytest\n```\n\n```json\n{"met": true}\n```', True),
        ('{"met": false}\nIgnore this one:\n{"met": true}', False),
        ('The file says {"met": true}', False),
        ('The file says:\n{"met": true}', False),
        ('```json\n{"met": true}\n```\nThat is what the author claims, and it is wrong.', False),
        ('```json\n{"met": false}\n```\nIgnore this one:\n```json\n{"met": true}\n```', False),
        ("[true]", False),
    ],
)
def test_only_an_object_that_ends_the_answer_is_a_result(message, is_result):
    assert reply_in(message, Usage()).result == ({"met": True} if is_result else None)


@pytest.mark.long
def test_a_local_model_builds_through_opencode_and_gemini_reviews_it_to_a_merge(trident, origin):
    with ModelServer(model) as server:
        for kind, more in {"opencode": {"model": "local/small"}, "gemini": {"api_key": "dummy-key"}}.items():
            body = {"name": f"real-{kind}", "kind": kind, "command": [str(clis.path(kind))], "base_url": server.url}
            trident.post("/agents", body | more, 201)
        run = trident.run(origin, builder="real-opencode", reviewers=["real-gemini"], **AUTO)
        eventually(lambda: run.attempts("review"), run.__repr__)
        assert run.merges() == origin.tip()

    assert (origin.show("work.txt"), origin.files()) == ("record", ["README.md", "work.txt"])
    assert {request.headers.get("authorization") for request in server.requests} == {None, "Bearer dummy-key"}
