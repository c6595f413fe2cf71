import itertools

import pytest

from tests.support.repository import Repository
from trident.detection import propose
from trident.projects.settings import Commands
from trident.vcs.mirror import Mirror


@pytest.fixture
def proposed(tmp_path):
    """The proposal for a new repository with these files. Every one must be valid and explained."""
    numbers = itertools.count()

    def for_files(files):
        repository = Repository.create(tmp_path / str(next(numbers)), files)
        proposal = propose(Mirror(repository.path / ".git"), repository.tip())
        Commands.parse(proposal.settings)
        assert set(proposal.reasons) - {"variables"} == set(proposal.settings)
        return proposal

    return for_files
