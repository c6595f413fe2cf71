from email.message import Message

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from briefs.block import MAX_BYTES, MAX_FILE_BYTES, check
from briefs.block.bundles import bundled
from briefs.library.importing import MAX_BRIEFS
from briefs.models import Brief
from tests.library.texts import DEFERRING, SAMPLES, titled
from tests.pages.records import MARKUP


def upload(client, files, key="key", project="tally"):
    sent = [
        SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode()) for name, text in files.items()
    ]
    return client.post("/briefs/import", {"project": project, "key": key, "files": sent}, follow=True)


def contracts(briefs):
    return [contract for brief in briefs.order_by("pk") for contract in check(brief.text).briefs]


def name_of(response):
    headers = Message()
    headers["Content-Disposition"] = response["Content-Disposition"]
    return headers.get_filename()


def test_every_sample_comes_in_as_the_parser_reads_it_and_starts_no_run(people, project):
    response = upload(people.author, {path.name: path.read_bytes() for path in SAMPLES})
    reports = {path.name: check(path.read_bytes().decode()) for path in SAMPLES}
    assert contracts(Brief.objects) == [brief for report in reports.values() for brief in report.briefs]
    assert {each["file"] for each in response.context["invalid"]} == {name for name in reports if not reports[name].ok}
    assert all(brief.revisions.get().text == brief.text for brief in Brief.objects.filter(author=people.author.user))
    assert not project.jobs.exists()


def test_invalid_briefs_and_plain_notes_come_in_whole(people):
    broken = DEFERRING.replace("(G1)", "(G7)").strip()
    response = upload(people.author, {"two.md": f"{titled('Fine')}\n{broken}", "note.txt": f"{MARKUP}\nA thought."})
    assert [brief.text for brief in Brief.objects.order_by("pk")][1:] == [broken, f"{MARKUP}\nA thought."]
    assert "3 drafts came into tally" in response.text
    assert "G7" in response.text
    assert MARKUP not in response.text


def test_what_cannot_come_in_is_refused_by_name_and_the_rest_comes_in(people):
    refused = {
        "latin.txt": (titled("Café").encode("cp1252"), "not UTF-8"),
        "wide.txt": (DEFERRING.encode("utf-16-le"), "NUL"),
        "empty.md": (b"", "empty"),
        "huge.md": (b"x" * (MAX_FILE_BYTES + 1), "4 MB"),
        "many.md": (bundled(["note"] * (MAX_BRIEFS + 1)), "2,000 briefs"),
        "mixed.md": (f"{titled('Long', 'x' * MAX_BYTES)}\n# Short\n{titled('')}", "256 KB"),
    }
    response = upload(people.author, {name: text for name, (text, _) in refused.items()} | {"good.md": DEFERRING})
    causes = {each["file"]: each["refusal"] for each in response.context["refused"]}
    assert all(cause in causes[name] for name, (_, cause) in refused.items())
    assert "mixed.md, line 1: Long" in response.text
    assert sorted(Brief.objects.values_list("title", flat=True)) == ["Round invoice totals once", "Short"]


def test_a_form_sent_twice_imports_once_but_other_files_from_the_same_page_come_in(people):
    first, second = (upload(people.author, {"a.md": DEFERRING}) for _ in range(2))
    assert (first.redirect_chain, Brief.objects.count()) == (second.redirect_chain, 1)
    upload(people.author, {"a.md": titled("Corrected")})
    assert Brief.objects.count() == 2


def test_an_import_without_a_file_asks_for_one(people):
    assert "Choose one or more files" in upload(people.author, {}).text


def test_an_exported_list_is_what_the_filters_show_and_imports_as_the_same_briefs(admin, project, secret, draft):
    upload(admin, {path.name: path.read_bytes() for path in SAMPLES} | {"note.md": "A thought.\n```"})
    draft(titled("Not in the list"), project=secret)
    Brief.objects.filter(pk=draft(titled("Archived")).pk).update(archived=True)
    listed = project.briefs.filter(archived=False).order_by("pk")
    response = admin.get("/briefs/export?project=tally")
    assert name_of(response) == "briefs-tally.md"
    assert check(response.text).briefs == contracts(listed)
    upload(admin, {"all.md": response.content}, project="secret")
    assert [brief.text for brief in secret.briefs.order_by("pk")[1:]] == [brief.text for brief in listed]


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ('../a\\b "c"; d.exe', "-a-b-c-d-exe"),
        ("請求書の合計", "-請求書の合計"),
        ("हिन्दी शीर्षक", "-हिन्दी-शीर्षक"),
        ("𠀀" * 150, "-" + "𠀀" * 50),
        ("🎉", ""),
    ],
)
def test_one_brief_is_exported_as_it_was_typed_under_a_safe_name(people, draft, title, words):
    brief = draft(titled(f"Title: {title}"))
    response = people.viewer.get(f"/briefs/{brief.pk}/export")
    assert response.text == brief.text
    assert name_of(response) == f"B-{brief.pk}{words}.md"


@pytest.mark.parametrize(("count", "size"), [(MAX_BRIEFS + 1, 1), (17, MAX_BYTES)])
def test_a_list_too_large_to_be_imported_again_is_not_exported(admin, project, count, size):
    Brief.objects.bulk_create(Brief(project=project, text="x" * size) for _ in range(count))
    assert "export it in parts" in admin.get("/briefs/export", follow=True).text
