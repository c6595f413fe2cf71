"""What people and agents may and may not do to a roadmap. No worker runs here."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from briefs.actions import set_text
from briefs.models import Brief
from briefs.roadmaps import proposals, starting
from briefs.roadmaps.actions import create_roadmap, replan
from briefs.roadmaps.document import change_spec
from briefs.roadmaps.milestones import MilestoneEdit, drop_milestone, save_milestone
from briefs.roadmaps.models import MilestoneJob, Planning
from briefs.roadmaps.results import Known, Proposal
from briefs.roadmaps.spec import Spec, from_text
from briefs.roadmaps.standing import standing_of
from tests.batches.stage import brief
from tests.pages.conftest import admin, people, project  # noqa: F401
from tests.roadmaps.stage import SPEC, milestone, proposing
from trident.agents.schemas import Malformed, parse_result
from trident.errors import Conflict
from trident.jobs.advance import advance
from trident.jobs.models import Decision


@pytest.fixture
def roadmap(people, project):  # noqa: F811
    made = create_roadmap(people.author.user, project, text=SPEC)
    first = proposed(made, milestone("M1", "S2", "prices", "list"), milestone("M2", "S3", "cart", after=["M1"]))
    proposals.accept(people.author.user, made, first)
    return made


def proposed(roadmap, *milestones, **more):
    """As the planning job leaves a proposal."""
    job = replan(roadmap.author, roadmap)
    shown = {each.name: each.fingerprint for each in roadmap.read_milestones()}
    facts = {"state": "finished", "outcome": "proposed", "spec": SPEC, "shown": shown}
    Planning.objects.filter(pk=job.pk).update(result=proposing(*milestones, **more)["result"], **facts)
    return job.pk


def edit(actor, roadmap, number, **changes):
    shown = standing_of(roadmap).milestones[number - 1].model_dump()
    same = {name: shown[name] for name in MilestoneEdit.model_fields if name != "drafts"}
    drafts = [{"id": each["id"], "after": each["after"]} for each in shown["briefs"]]
    save_milestone(actor, roadmap, MilestoneEdit.parse(same | {"drafts": drafts} | changes), number)


def rewrite(actor, title, text):
    set_text(actor, Brief.objects.get(title=title), text, title, "edit")


def test_only_commands_that_a_maintainer_has_seen_are_ever_handed_to_a_job(people, roadmap):  # noqa: F811
    author, maintainer, other = people.author.user, people.maintainer.user, [{"name": "new", "command": "make new"}]
    seen = standing_of(roadmap).seen
    with pytest.raises(PermissionDenied):
        starting.start(author, roadmap, seen)
    edit(author, roadmap, 1, checks=other)
    with pytest.raises(Conflict, match="changed since you read it"):
        starting.start(maintainer, roadmap, seen)
    assert not MilestoneJob.objects.exists()

    for _ in range(2):
        starting.start(maintainer, roadmap, standing_of(roadmap).seen, [1])
    assert MilestoneJob.objects.get().checks == other
    with pytest.raises(PermissionDenied):
        edit(author, roadmap, 1, checks=[{"name": "new", "command": "true"}])
    with pytest.raises(PermissionDenied):
        proposals.accept(author, roadmap, proposed(roadmap, milestone("M1", "S2", "prices", check="true")))
    edit(maintainer, roadmap, 1)
    assert MilestoneJob.objects.get().state == "active"
    edit(maintainer, roadmap, 1, checks=[{"name": "new", "command": "true"}])
    assert (MilestoneJob.objects.get().state, standing_of(roadmap).milestones[0].state) == ("finished", "planned")


def test_bad_edits_are_refused_and_lose_nothing(people, roadmap):  # noqa: F811
    author, before = people.author.user, standing_of(roadmap)
    prices, listing = (each.id for each in before.milestones[0].briefs)
    for changes, said in [
        ({"checks": []}, "1 to 20 acceptance checks"),
        ({"checks": [{"name": "a", "command": "# true"}]}, "always pass"),
        ({"checks": [{"name": "a", "command": "true \u202e"}]}, "invisible"),
        ({"after": [2]}, "cycle"),
        ({"after": [9]}, "no milestone 9"),
        ({"sections": ["nothing"]}, "no section"),
        ({"drafts": [{"id": before.milestones[1].briefs[0].id}]}, "another milestone"),
        ({"drafts": [{"id": prices, "after": [listing]}, {"id": listing, "after": [prices]}]}, "cycle"),
    ]:
        with pytest.raises(ValidationError, match=said):
            edit(author, roadmap, 1, title="Changed", **changes)
    with pytest.raises(Conflict):
        edit(author, roadmap, 1, seen="older")
    assert standing_of(roadmap) == before
    rewrite(author, "Add cart", "Half a thought.")
    with pytest.raises(ValidationError, match="is not valid"):
        starting.start(people.maintainer.user, roadmap, standing_of(roadmap).seen)
    assert not MilestoneJob.objects.exists()


def test_a_replan_never_overwrites_an_edit_that_it_did_not_see(people, roadmap):  # noqa: F811
    author, mine = people.author.user, brief("cart", fixes=2)
    proposal = proposed(roadmap, milestone("M2", "S3", "basket"))
    rewrite(author, "Add cart", mine)
    with pytest.raises(Conflict, match="M2 has been edited"):
        proposals.accept(author, roadmap, proposal)
    again = proposed(roadmap, milestone("M2", "S3", "basket"))
    with pytest.raises(Conflict, match="no longer open"):
        proposals.accept(author, roadmap, proposal)
    for _ in range(2):
        proposals.accept(author, roadmap, again)
    assert [each.title for each in standing_of(roadmap).milestones[1].briefs] == ["Add basket"]
    assert Brief.objects.get(archived=True).text == mine

    drop_milestone(author, roadmap, 1)
    assert [each.state for each in standing_of(roadmap).sections] == ["uncovered", "uncovered", "planned", "uncovered"]


@pytest.mark.parametrize(
    ("result", "said"),
    [
        (proposing(milestone("M3", "S9", "a")), "S9: not a section"),
        (proposing(milestone("M3", "S1", "a", after=["M7"])), "M7: not a milestone"),
        (proposing(milestone("M2", "S1", "a", after=["M3"]), milestone("M3", "S1", "b", after=["M2"])), "a cycle"),
        (proposing(dropped=[{"id": "M1", "reason": "Old."}]), "M1: finished or under way"),
        (proposing(dropped=[{"id": "M8", "reason": "Old."}]), "M8: not a milestone"),
        (proposing(milestone("M3", "S1", "a") | {"briefs": []}), "M3: new, and has no brief"),
        (proposing(milestone("M3", "S1", "a") | {"checks": []}), "1 to 20 acceptance checks"),
    ],
)
def test_a_proposal_that_does_not_fit_the_roadmap_is_malformed(result, said):
    known = Known(sections=["S1"], after={"M1": [], "M2": ["M1"]}, open=["M2"])
    with pytest.raises(Malformed, match=said):
        parse_result(Proposal, result["result"], [known.model_dump_json()])


def test_a_section_is_known_by_its_own_words_however_the_document_is_saved_or_arranged():
    spec = Spec(SPEC)
    claims = spec.claim(spec.sections)
    rearranged = SPEC.replace("# Shop", "# Tea shop").replace("## Cart", "## 2. Basket").replace("a list ", "a list\n")
    assert from_text("\ufeff" + rearranged.replace("\n", "\r\n")).outdated(claims) == []
    assert Spec(SPEC.replace("is a cart", "is no cart")).outdated(claims) == ["Cart"]
    assert Spec(SPEC + "\n### Rates\n\nThey vary.\n").outdated(claims) == []
    assert [each.heading for each in Spec("Shop\n====\n\nCart\n----\n\nA cart.\n", "a.rst").sections] == ["Cart"]


def test_a_spec_that_cannot_be_used_is_refused(admin, project):  # noqa: F811
    for given, said in [
        ({}, "Give one of"),
        ({"path": "README.md", "text": SPEC}, "Give one of"),
        ({"path": "docs/missing.md"}, "main has no file docs/missing.md"),
        ({"path": "../spec.md"}, "inside the repository"),
        ({"path": "shop.py"}, "not a Markdown"),
        ({"text": "# Only a heading"}, "says nothing"),
        ({"text": "word " * 60_000}, "256 KB"),
    ]:
        with pytest.raises(ValidationError, match=said):
            create_roadmap(admin.user, project, **given)
    assert not project.roadmaps.exists()


def test_the_card_that_asks_for_a_replan_leads_to_the_roadmap_and_ends_with_its_milestone(people, roadmap):  # noqa: F811
    maintainer = people.maintainer
    starting.start(maintainer.user, roadmap, standing_of(roadmap).seen, [1])
    change_spec(people.author.user, roadmap, text=SPEC.replace("list of prices", "list of gifts"))
    advance(MilestoneJob.objects.get().pk)
    card = reverse("card", args=[Decision.objects.get().pk])
    assert "Open the roadmap to replan" in maintainer.get(card).text
    assert card in people.viewer.get(f"/roadmaps/{roadmap.pk}").text
    assert maintainer.post(f"/roadmaps/{roadmap.pk}/milestones/1/drop").status_code == 302
    assert Decision.objects.get().state == "withdrawn"


def test_the_page_for_a_new_project_takes_a_repository_with_no_commit(admin, project, repo, tmp_path):  # noqa: F811
    repo.git("init", tmp_path / "new")
    page = admin.post("/roadmaps/interview", {"name": "tea", "source": tmp_path / "new", "idea": "Tea."}, follow=True)
    assert "An agent is working out the design with you" in page.text
    cancelled = admin.post(f"{page.request['PATH_INFO']}/cancel", follow=True)
    assert "Cancelled before there was a document" in cancelled.text
    assert "working out the design" in admin.post(f"{page.request['PATH_INFO']}/replan", follow=True).text


def test_deleting_a_started_roadmap_takes_a_maintainer_and_archives_its_drafts(people, roadmap):  # noqa: F811
    page, delete = reverse("roadmap", args=[roadmap.pk]), reverse("delete_roadmap", args=[roadmap.pk])
    starting.start(people.maintainer.user, roadmap, standing_of(roadmap).seen, [2])
    planning = replan(people.author.user, roadmap)

    assert people.author.post(delete).status_code == 403
    assert len(roadmap.read_milestones()) == 2
    assert Planning.objects.get(pk=planning.pk).state == "active"

    assert "No roadmaps yet" in people.maintainer.post(delete, follow=True).text
    assert people.maintainer.get(page).status_code == 404
    assert list(Brief.objects.values_list("archived", flat=True)) == [True] * 3
    assert MilestoneJob.objects.get().state == "finished"
    assert Planning.objects.get(pk=planning.pk).state == "stopped"


def test_a_roadmap_with_runs_under_way_is_not_deleted(people, roadmap):  # noqa: F811
    starting.start(people.maintainer.user, roadmap, standing_of(roadmap).seen, [1])
    advance(MilestoneJob.objects.get().pk)

    refused = people.maintainer.post(reverse("delete_roadmap", args=[roadmap.pk]), follow=True)
    assert "M1 has runs under way" in refused.text
    assert len(roadmap.read_milestones()) == 2
