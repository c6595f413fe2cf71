import pytest

from tests.support import postgresql
from tests.support.instance import Instance
from tests.support.repository import Repository


def pytest_collection_modifyitems(items):
    if postgresql.EVERYWHERE:
        items[:] = filter(_may_use_a_database, items)


def pytest_sessionstart():
    if postgresql.EVERYWHERE:
        from trident.database.postgresql import base

        # A test's one transaction lasts as long as the test does.
        base.TAKE_TURN += ";SET LOCAL idle_in_transaction_session_timeout = 0"


def _may_use_a_database(test):
    fixtures = {"trident", "own_trident", "db", "transactional_db", "live_server"} & set(test.fixturenames)
    starts_a_server = hasattr(test.module, "Instance") or test.path.parent.name == "chaos"
    return fixtures or starts_a_server or test.get_closest_marker("django_db")


@pytest.fixture(scope="session")
def trident(tmp_path_factory):
    """One server for many tests, each of which adds projects and agents of its own."""
    with Instance(tmp_path_factory.mktemp("trident"), {"TRIDENT_MAX_PARALLEL": "50"}) as instance:
        yield instance


@pytest.fixture
def own_trident(tmp_path):
    """A new server, for a test that kills it or needs it empty."""
    with Instance(tmp_path / "trident") as instance:
        yield instance


@pytest.fixture
def repo(tmp_path):
    """A person's repository, with main checked out."""
    return Repository.create(tmp_path / "repo")


@pytest.fixture
def origin(repo, tmp_path):
    """A bare repository, which `repo` can push to as origin."""
    bare = repo.clone(tmp_path / "origin.git", "--bare")
    repo.git("remote", "add", "origin", bare.path)
    return bare


@pytest.fixture(autouse=True)
def _no_cards_left(request):
    """The server watches the remote of every open card, so those of finished tests would slow all later ones."""
    if "trident" not in request.fixturenames:
        yield
        return
    api = request.getfixturevalue("trident").api

    def asking():
        return {each["run"] for each in api.get("/decisions").json()["items"]} - {None}

    before = asking()
    yield
    for run in asking() - before:
        api.post(f"/runs/{run}/stop")
