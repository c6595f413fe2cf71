"""The limits on how much a project, an agent or an import holds, from both sides."""

import pytest
from django.core.exceptions import ValidationError

from briefs.block.bundles import bundled
from briefs.library.importing import Upload, import_files
from briefs.routines.actions import add_routine
from briefs.routines.lookup import routines_of
from trident.projects.settings import Settings
from trident.projects.tuning import checked_skills
from trident.supplies.actions import supply

pytestmark = pytest.mark.long
MB = 2**20


@pytest.fixture
def give(admin, project):
    return lambda name, size: supply(admin.user, project, "variable", name, content=b"x" * size, given_to=["checks"])


def test_a_project_has_200_variables_and_files(give):
    for number in range(200):
        give(f"NAME{number}", 6)
    with pytest.raises(ValidationError, match="at most 200 variables"):
        give("ONE_MORE", 6)
    assert give("NAME0", 7).content == b"x" * 7


def test_a_projects_variables_hold_200_000_bytes_in_all(give):
    for number in range(6):
        give(f"NAME{number}", 32_000)
    with pytest.raises(ValidationError, match="200,000 bytes"):
        give("LAST", 8001)
    assert give("LAST", 8000).pk


def test_a_secret_has_at_least_six_bytes(give):
    with pytest.raises(ValidationError, match="6 characters"):
        give("PIN", 5)
    assert give("PIN", 6).pk


def test_a_project_has_fifty_routines(admin, project):
    def add(name):
        add_routine(admin.user, project, name, prompt="Look.")

    for number in range(50 - len(routines_of(project))):
        add(f"routine-{number}")
    with pytest.raises(ValidationError, match="at most 50 routines"):
        add("one-more")
    assert len(routines_of(project)) == 50


def test_a_project_has_ten_specialists():
    specialists = [{"name": f"reader-{number}", "agent": "any"} for number in range(11)]
    assert len(Settings.parse({"specialists": specialists[:10]}).specialists) == 10
    with pytest.raises(ValidationError, match="at most 10"):
        Settings.parse({"specialists": specialists})


def test_an_agent_has_100_skills(tmp_path):
    folders = [tmp_path / str(number) for number in range(101)]
    for folder in folders:
        folder.mkdir()
        (folder / "SKILL.md").touch()
    assert len(checked_skills(list(map(str, folders[:100])))) == 100
    with pytest.raises(ValidationError, match="at most 100 skills"):
        checked_skills([str(tmp_path)])


def sized(size):
    notes = ["x" * 200_000] * 20
    return bundled([*notes, "x" * (size - len(bundled([*notes, "x"])) + 1)])


@pytest.mark.parametrize(
    ("most", "file", "briefs", "says"),
    [(2000, lambda n: bundled(["note"] * n), 2000, "2,000 briefs"), (4 * MB, sized, 21, "4 MB")],
    ids=["briefs", "bytes"],
)
def test_a_file_at_a_limit_is_imported_whole_and_one_past_it_not_at_all(admin, project, most, file, briefs, says):
    def outcomes(size):
        return import_files(admin.user, project, [Upload("briefs.md", file(size).encode())], "a key").outcomes

    [refused] = outcomes(most + 1)
    assert says in refused["refusal"]
    assert [bool(each["brief"]) for each in outcomes(most)] == [True] * briefs
