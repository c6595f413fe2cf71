import sys

import pytest

from tests.support.instance import Instance


@pytest.fixture(scope="package")
def trident(tmp_path_factory):
    """Its rooms can run this environment's pytest."""
    with Instance(tmp_path_factory.mktemp("trident"), {"TRIDENT_ROOM_PATHS": sys.prefix}) as instance:
        yield instance
