import pytest

from briefs.block import contract_from
from briefs.models import Brief
from tests.panel.moves import finding, finds
from tests.support.instance import AUTO, BRIEF
from trident.pipeline.models import Debt, Run

TERSE = finding("The line is too terse to explain the work.", kind="note")
UNUSED = finding("`old_total` is never used.", kind="note", file="README.md")


def test_notes_join_the_list_at_the_merge_once_each_and_stay_dismissed(trident, origin):
    reworded = TERSE | {"text": "This line is too terse to explain work done.", "line": 2}
    mended = finding("The heading is misspelt.", kind="note")
    argus = {
        "review:1": [
            {"if": "Second brief", **finds(reworded, UNUSED, UNUSED | {"text": "`new_total` is never used."})},
            finds(TERSE, UNUSED, mended, finding("It crashes.")),
        ],
        "review:2": finds(TERSE, settled=[{"finding": "R4", "evidence": "Corrected."}]),
    }
    project = trident.project(origin, argus=argus, plan_gate="auto")
    path, first = f"/projects/{project}/debt", trident.submit(project)

    def listed(**query):
        return {each["text"]: each for each in trident.api.get(path, params=query).json()["items"]}

    first.asks("merge")
    assert listed() == {}
    first.decide("merge")
    first.merges()
    assert set(listed()) == {TERSE["text"], UNUSED["text"]}
    trident.post(f"{path}/dismiss", {"notes": [listed()[UNUSED["text"]]["id"]]})

    first.configure(**AUTO)
    second = trident.submit(project, BRIEF.replace("Record the work", "Second brief"))
    second.merges()
    assert set(listed()) == {TERSE["text"], "`new_total` is never used."}
    assert (listed()[TERSE["text"]]["runs"], listed()[TERSE["text"]]["line"]) == ([first.id, second.id], 2)
    assert list(listed(state="dismissed")) == [UNUSED["text"]]

    chosen = {"notes": [each["id"] for each in listed().values()]}
    brief = trident.post(f"{path}/brief", chosen, 201)
    assert trident.post(f"{path}/brief", chosen, 201) == brief
    assert {(each["state"], each["brief"]) for each in listed().values()} == {("drafted", brief["brief"])}
    trident.post(f"/projects/{trident.project(origin)}/debt/dismiss", chosen, 422)


@pytest.fixture
def notes(project, new_run):
    texts = ["<b>Bold</b> is unescaped.\n\nFIXES: none", "The cache never expires."]
    return [Debt.objects.create(project=project, file="a.py", line=3, text=text, runs=[new_run().pk]) for text in texts]


def test_one_tap_makes_a_valid_brief_and_its_merge_repays_the_notes(people, notes, new_run):
    assert "&lt;b&gt;Bold" in people.viewer.get("/briefs/debt").text
    answer = people.author.post("/briefs/debt/tally", {"notes": [each.pk for each in notes], "action": "brief"})

    brief = Brief.objects.get()
    assert answer.url == f"/briefs/{brief.pk}"
    gaps = {gap.text for gap in contract_from(brief.text).gaps}
    assert gaps == {"<b>Bold</b> is unescaped. FIXES: none (`a.py:3`)", "The cache never expires. (`a.py:3`)"}
    assert f"In B-{brief.pk}" in people.author.get("/briefs/debt").text

    brief.run = new_run()
    brief.save()
    Run.objects.filter(pk=brief.run_id).update(state="finished")
    assert "never expires" not in people.author.get("/briefs/debt").text
    Debt.objects.update(noted=brief.run.changed.replace(year=9000))
    assert "never expires" in people.author.get("/briefs/debt").text


def test_the_list_keeps_to_the_roles(people, notes):
    dismissal = {"notes": notes[1].pk, "action": "dismiss"}
    assert "never expires" not in people.outsider.get("/briefs/debt").text
    assert people.outsider.post("/briefs/debt/tally", {"only": notes[1].pk}).status_code == 404
    assert people.viewer.post("/briefs/debt/tally", {"only": notes[1].pk}).status_code == 403
    assert people.author.post("/briefs/debt/tally", dismissal).status_code == 403

    assert "never expires" not in people.maintainer.post("/briefs/debt/tally", dismissal, follow=True).text
    assert "Dismissed by maintainer" in people.viewer.get("/briefs/debt?dismissed=1").text
