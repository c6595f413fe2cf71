"""The run that adds a spec to the repository. No worker runs here."""

from briefs.roadmaps.actions import create_roadmap
from briefs.roadmaps.document import add_document, spec_seen
from tests.pages.conftest import admin, project  # noqa: F401
from tests.pages.records import built
from tests.roadmaps.stage import SPEC
from trident.jobs.models import Job
from trident.pipeline.checking.flags import flags_of

DOCUMENT = f"{SPEC}\n````sh\n  make\n````\n"


def test_a_copy_that_differs_from_the_document_is_flagged_where_it_does(admin, project, repo):  # noqa: F811
    run = add_document(admin.user, create_roadmap(admin.user, project, text=DOCUMENT), "docs/the design.md")

    def lines_flagged(copy, path="docs/the design.md"):
        built(run, repo, {path: copy})
        return [place["line"] for flag in flags_of(run) if flag["kind"] == "miscopied" for place in flag["places"]]

    assert lines_flagged(DOCUMENT, "elsewhere.md") == [1]
    assert lines_flagged(DOCUMENT.replace("a cart", "a basket")) == [11]
    assert lines_flagged(SPEC) == [0]
    assert lines_flagged(f"{DOCUMENT}One more line.\n") == [20]
    assert lines_flagged(DOCUMENT.replace("\n", " \r\n")) == []


def test_an_edit_that_comes_after_the_spec_has_merged_is_refused_and_stays_in_the_form(admin, project, repo):  # noqa: F811
    roadmap = create_roadmap(admin.user, project, text=SPEC)
    Job.objects.filter(pk=add_document(admin.user, roadmap).pk).update(state=Job.State.FINISHED)
    page = admin.post(f"/roadmaps/{roadmap.pk}/spec", {"text": "An hour of typing.", "seen": spec_seen(roadmap)})
    assert "The spec is docs/design.md. Edit it in the repository." in page.text
    assert "An hour of typing." in page.text


def test_a_roadmap_that_is_asked_for_twice_is_planned_once(admin, project):  # noqa: F811
    first, again, other = (create_roadmap(admin.user, project, text=text) for text in (SPEC, SPEC, DOCUMENT))
    assert first == again != other
    assert first.plannings.count() == 1
