import pytest

from tests.support.instance import AUTO

CONTRACT = {
    "spec": "The work is recorded in work.txt, in capitals.",
    "current": "Nothing is recorded.",
    "gaps": [{"id": "G1", "text": "There is no record."}],
    "fixes": [{"id": "F1", "text": "Write a line in capitals to work.txt.", "gaps": ["G1"]}],
    "out_of_scope": [],
}
CORRECTION = {"file": "docs/spec.md", "before": "Any case\nwill do.", "after": "Capitals\nonly."}


def proposes(*spec_changes, until="a line in capitals"):
    amendment = {"reason": "The reader takes only capitals.", "contract": CONTRACT, "spec_changes": spec_changes}
    stops = {"sh": "echo begun > work.txt", "result": {"amendment": amendment}}
    return {"build": [{"if": until, "sh": "echo DONE >> work.txt"}, stops]}


def test_an_amendment_waits_for_a_person_even_on_auto_and_becomes_the_contract(trident, repo):
    repo.commit({"docs/spec.md": "\ufeff# Récords\r\nAny case\r\nwill do.\r\n"})
    run = trident.run(repo, proposes(CORRECTION), **AUTO)

    assert run.asks("plan")["subject"]["amendment"]["spec_changes"] == [CORRECTION]
    assert (run.get("/receipt")["contract_version"], run.attempts("check", "review")) == (1, [])
    run.decide("plan")
    run.merges()

    assert repo.show("work.txt") == "begun\nDONE"
    assert (repo.path / "docs/spec.md").read_bytes().decode() == "\ufeff# Récords\r\nCapitals\r\nonly.\r\n"
    assert "Write a line in capitals" in repo.git("log", "-1", "--format=%B")
    receipt = run.get("/receipt")
    assert (receipt["contract_version"], receipt["rounds"], len(run.attempts("plan"))) == (2, 1, 1)
    assert [each["automatic"] for each in receipt["decisions"] if each["amendment"]] == [False]


def test_an_amendment_that_is_turned_down_changes_neither_the_contract_nor_the_spec(trident, repo):
    repo.commit({"docs/spec.md": "Any case\nwill do.\n"})
    run = trident.run(repo, proposes(CORRECTION, until="The reader is mended"), **AUTO)
    run.decide("plan", "request_changes", "The reader is mended")
    run.merges()

    assert repo.show("docs/spec.md") == "Any case\nwill do."
    assert run.get("/receipt")["contract_version"] == 1


@pytest.mark.long
def test_a_correction_that_cannot_be_placed_is_left_to_forge(trident, repo):
    repo.commit({"docs/spec.md": "Any case\nwill do.\n" * 2})
    run = trident.run(repo, proposes(CORRECTION, CORRECTION | {"file": "../docs/gone.md"}), plan_gate="auto")
    run.decide("plan")
    run.decide("merge")
    run.merges()

    assert "Capitals" not in repo.show("docs/spec.md")
    assert "Capitals\nonly." in run.attempts("build")[1]["input"]
