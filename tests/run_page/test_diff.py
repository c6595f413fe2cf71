import os
import random
import re

import pytest

from reviewqueue.runs.diff import files
from tests.pages.records import MARKUP, attempt
from tests.run_page.reading import added, address, change, line_above, numbered, open_files, plain, rows, take, whole
from trident.pipeline.models import Review
from trident.pipeline.panel.places import Sighting, placed
from trident.pipeline.reviewing.threads import after_review

NAMES = [
    "日本語.txt",
    "a b/c b/d",
    'say "はい"',
    "back\\slash",
    " edges ",
    "b/x",
    "@@ -1 +1 @@",
    ":(glob)*",
    "<b>x</b>",
]
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def run(new_run):
    return new_run()


def commit_all(run, repo, start, contents):
    for name, content in contents.items():
        (repo.path / os.fsdecode(name)).write_bytes(content)
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "-m", "Change")
    take(run, repo, start)


@pytest.mark.parametrize("seed", range(3))
def test_an_unfolded_diff_holds_every_old_and_new_line_once_and_in_order(admin, run, repo, seed):
    chance = random.Random(seed)
    words = ["", "}", 'def f(a): """', "  x = 1 < 2 & 3", "diff --git a/x b/x", "@@ -1 +1 @@", "index 1..2"]
    old = [[f"{chance.choice(words)}{chance.choice(['', n])}" for n in range(size)] for size in (1, 4, 9, 60, 330)]
    new = [list(lines) for lines in old]
    for lines in new:
        for _ in range(4):
            at = chance.randint(0, len(lines))
            lines[at : at + chance.choice([0, 1, 5])] = [f"new {chance.random()}"] * chance.choice([1, 2, 90])
    sides = [{f"{n}.py": "".join(f"{line}\n" for line in each) for n, each in enumerate(side)} for side in (old, new)]
    change(run, repo, *sides)
    shown = rows(whole(admin, f"/runs/{run.pk}/diff", unfold=True))
    for column, side in ((1, old), (2, new)):
        assert [(row[column], row[3]) for row in shown if row[column]] == [
            pair for lines in side for pair in enumerate(lines, 1)
        ]


def test_a_large_diff_starts_small_and_all_of_it_is_reachable(admin, run, repo):
    change(run, repo, {}, {"a.txt": numbered(700)} | {f"many/{n:03}": f"file {n}\n" for n in range(210)})
    path = f"/runs/{run.pk}/diff"
    assert len(added(admin.get(path).text)) == 60
    assert added(whole(admin, path)) == numbered(700).splitlines() + [f"file {n}" for n in range(210)]
    assert "many/209" in admin.get(f"{address(admin, path)}/index/201").text
    assert added(admin.get(f"{path}?file=211").text) == ["file 209"]
    assert added(admin.get(f"{path}?file=1&at=650").text)[0] == "line 643"


def test_code_is_highlighted_and_changed_words_are_marked(admin, run, repo):
    before = "def allocate(payment, invoice):\n    return 1\n"
    change(run, repo, {"a.py": before}, {"a.py": "import os\n" + before.replace("invoice", "invoices")})
    page = admin.get(f"/runs/{run.pk}/diff").text
    assert re.findall("<mark>(.*?)</mark>", page) == ["invoice", "invoices"]
    assert '<span class="keyword">return</span>' in page


def test_any_name_is_shown_as_text(admin, run, repo):
    start = repo.tip()
    repo.write(dict.fromkeys(NAMES, f"{MARKUP}\n"))
    commit_all(
        run, repo, start, dict.fromkeys([b"caf\xe9", b"caf\xe8", b"new\nline", "txt\u202e.exe".encode()], b"x\n")
    )
    page = whole(admin, f"/runs/{run.pk}/diff")
    assert sorted(open_files(page)) == sorted([*NAMES, "caf⟨0xE9⟩", "caf⟨0xE8⟩", "new⟨U+000A⟩line", "txt⟨U+202E⟩.exe"])
    assert added(page).count(MARKUP) == len(NAMES)
    assert MARKUP not in page


def test_characters_that_hide_or_reorder_code_are_spelt_out(admin, run, repo):
    source = "a\u202eb\nc\u200b\u3164d\ne\rf\u2028g\r\n".encode() + b"caf\xe9\n\0 hidden()\nend"
    commit_all(run, repo, repo.tip(), {"a.js": source})
    assert added(whole(admin, f"/runs/{run.pk}/diff")) == [
        *("aU+202Eb", "cU+200BU+3164d", "eCRfU+2028gCR", "caf0xE9", "U+0000 hidden()", "endNo line feed")
    ]


def test_a_very_long_line_is_cut_and_its_rest_is_reachable(admin, run, repo):
    change(run, repo, {}, {"a.js": "x" * 5000 + "middle" + "y" * 3_000_000 + "end\n"})
    path = f"/runs/{run.pk}/diff"
    assert len(admin.get(path).text) < 40_000
    wider = admin.get(f"{address(admin, path)}/files/1/lines?at=0&whole").text
    assert "middle" in wider
    assert admin.get(re.search('href="(.*?)"', wider)[1]).text.endswith("yend\n")


def test_renames_modes_links_submodules_and_binary_files_are_named(admin, run, repo):
    start = repo.commit({"old name": numbered(20), "tool": "run\n", "gone": "Dropped\n", "turned": "A file\n"})
    repo.git("mv", "old name", "new name")
    repo.git("rm", "gone", "turned")
    (repo.path / "tool").chmod(0o755)
    (repo.path / "turned").symlink_to("tool")
    inner = repo.clone(repo.path / "inner")
    commit_all(run, repo, start, {"data": b"\0\xff", "empty": b"", "new name": numbered(21).encode()})
    page = whole(admin, f"/runs/{run.pk}/diff")
    said = " ".join(plain(page).split())
    for words in ("old name → new name +1 −0 Renamed", "plain file → executable", "plain file → link", "submodule"):
        assert words in said
    for words in ("gone +0 −1 Deleted", "A binary file After, 2 bytes", "An empty file."):
        assert words in said
    assert added(page) == [f"Commit {inner.tip()}", "line 21", "toolNo line feed"]


def test_a_file_past_the_limit_says_so_and_is_not_served(admin, run, repo, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    change(run, repo, {}, {"a.py": numbered(500), "b.py": "small\n"})
    page = whole(admin, f"/runs/{run.pk}/diff")
    assert ("too large to show" in page, added(page)) == (True, ["small"])
    assert admin.get(address(admin, f"/runs/{run.pk}/diff") + "/files/1/new").status_code == 404


def test_pictures_are_shown_before_and_after_and_nothing_served_can_run_a_script(admin, run, repo):
    commit_all(run, repo, repo.tip(), {"a.png": PNG + b"old"})
    svg = f"<svg>{MARKUP}</svg>"
    commit_all(
        run, repo, repo.tip(), {"a.png": PNG + b"new", "b.png": MARKUP.encode() + b"\0", "c.svg": svg.encode() + b"\n"}
    )
    page = whole(admin, f"/runs/{run.pk}/diff")
    served = [admin.get(source) for source in re.findall('<img src="(.*?)"', page)]
    assert [each.content for each in served[:2]] == [PNG + b"old", PNG + b"new"]
    assert added(page) == [svg]
    served.append(admin.get(address(admin, f"/runs/{run.pk}/diff") + "/files/3/new"))
    kinds = ["image/png", "image/png", "application/octet-stream", "text/plain; charset=utf-8"]
    assert [each["Content-Type"] for each in served] == kinds
    assert {(each["Content-Security-Policy"], each["X-Content-Type-Options"]) for each in served} == {
        ("sandbox; default-src 'none'", "nosniff")
    }


def test_generated_files_are_folded_but_a_change_cannot_fold_its_own_source(admin, run, repo):
    rules = {".gitattributes": "go.sum -linguist-generated\n", "api/.gitattributes": "*.pb linguist-generated\n"}
    start = repo.commit(rules | {"auth.js": numbered(30), "login.js": numbered(30, "other")})
    repo.git("mv", "auth.js", "auth.min.js")
    repo.git("mv", "login.js", "api/login.pb")
    folded = {"web/yarn.lock": "pinned\n", "api/deep/a.pb": "made\n", "lib.min.js": "x" * 900 + "\n"}
    shown = {".gitattributes": "* linguist-generated\n", "evil.py": "1\n", "hand.min.js": "a()\n", "go.sum": "1\n"}
    repo.commit(folded | shown)
    take(run, repo, start)
    path = f"/runs/{run.pk}/diff"
    assert set(open_files(admin.get(path).text)) == {*shown, "auth.min.js", "api/login.pb"}
    assert ("pinned" in admin.get(path).text, "pinned" in whole(admin, path)) == (False, True)


def reviewed(run, *findings):
    """Two vendors make each finding."""
    Review.objects.create(**run.evidence(attempt(run, "review", state="stopped"), run.head), rulings=[], passed=False)
    said = [Sighting(who, who, "crash", text, file, line) for who in "ab" for file, line, text in findings]
    for thread in after_review(run, [], placed(run.project.mirror, run.head, said)):
        thread.save()


def test_findings_stand_at_their_lines_and_the_others_are_still_shown(admin, run, repo):
    change(run, repo, {"a": numbered(90)}, {"a": numbered(91), "uv.lock": "pinned\n"})
    astray = [("a", 10**15, "Past the end"), ("a", None, "Before"), ("README.md", 1, "Elsewhere"), ("", None, MARKUP)]
    reviewed(run, ("a", 91, "On the change"), ("./a", 40, "Far from it"), ("uv.lock", 1, "In the lock"), *astray)
    page = admin.get(f"/runs/{run.pk}/diff").text
    placed = [line_above(page, words) for words in ("On the change", "Far from it", "In the lock")]
    assert placed == ["line 91", "line 40", "pinned"]
    assert all(text in plain(page) for *_, text in astray)
    assert page.count("Both vendors") == len(placed) + len(astray)
    assert MARKUP not in page


def test_a_finding_follows_its_line_while_forge_fixes_the_change(admin, run, repo):
    change(run, repo, {}, {"a": "one\ntwo\nthree\n"})
    reviewed(run, ("a", 1, "About one"), ("a", 3, "About three"))
    repo.commit({"a": "zero\nONE\ntwo\nthree\n"})
    take(run, repo)
    page = admin.get(f"/runs/{run.pk}/diff").text
    assert line_above(page, "About three") == "three"
    assert page.rindex("About one") < page.index("diff-line")


def test_a_file_stays_viewed_for_one_person_until_it_changes(people, run, repo):
    change(run, repo, {}, {"a": "1\n", "b": "1\n", "c": "1\n"})
    path, viewer = f"/runs/{run.pk}/diff", people.viewer
    for number in (1, 1, 2, 3):
        viewer.post(f"{address(viewer, path)}/files/{number}/viewed", {"viewed": "on"})
    viewer.post(f"{address(viewer, path)}/files/3/viewed")
    assert (open_files(viewer.get(path).text), open_files(people.author.get(path).text)) == (["c"], ["a", "b", "c"])
    repo.commit({"b": "2\n"})
    take(run, repo)
    assert open_files(viewer.get(path).text) == ["b", "c"]


def test_a_diffs_parts_are_served_only_to_members_and_under_its_own_run(people, run, new_run, repo):
    change(run, repo, {}, {"a": "1\n"})
    base, viewer = address(people.viewer, f"/runs/{run.pk}/diff"), people.viewer
    moved = base.replace(f"/runs/{run.pk}/", f"/runs/{new_run().pk}/")
    for part in ("/index/1", "/files/1", "/files/1/lines", "/files/1/new"):
        asked = [(viewer, base), (people.outsider, base), (viewer, moved), (viewer, base.replace(run.head, run.start))]
        assert [client.get(where + part).status_code for client, where in asked] == [200, 404, 404, 404]
    for part in ("/files/0", "/files/2/lines", "/files/1/old"):
        assert viewer.get(base + part).status_code == 404
    for query in ("?at=x&until=²", f"?at={10**30}", "?at=5&until=999999999&up", "?file=99&at=-1"):
        assert viewer.get(f"{base}/files/1/lines{query}").status_code == 200
        assert viewer.get(f"/runs/{run.pk}/diff{query}").status_code == 200


def test_unfolding_long_lines_repeats_none(admin, run, repo):
    wide = numbered(50, "w" * 1100)
    change(run, repo, {"a": f"old\n{wide}"}, {"a": f"new\n{wide}"})
    path = f"/runs/{run.pk}/diff"
    unfolded = admin.get(f"{address(admin, path)}/files/1/lines?at=5&until=52").text
    assert [new for _, _, new, _ in rows(unfolded)] == list(range(5, 45))
    assert "Show more lines" not in unfolded


def test_files_are_compared_a_batch_at_a_time_and_the_total_follows(admin, run, repo, monkeypatch):
    monkeypatch.setattr(files, "BATCH", 2)
    start = repo.commit({"a": "1\n", "from": numbered(20), "turned": "A file\n", "z": "1\n"})
    repo.git("mv", "from", "to")
    repo.git("rm", "turned")
    repo.commit({"a": "2\n", "to": numbered(21), "turned/folder": "Inside\n", "z": "3\n4\n"})
    take(run, repo, start)
    page = whole(admin, f"/runs/{run.pk}/diff")
    assert added(page) == ["2", "line 21", "Inside", "3", "4"]
    assert "+5 −3" not in plain(page)
    assert "+5 −3" in plain(admin.get(re.search('hx-get="([^"]+/total)"', page)[1]).text)


def test_a_rename_shows_its_lines_though_git_would_now_pair_it_otherwise(admin, run, repo, monkeypatch):
    start = repo.commit({"from": numbered(20)})
    repo.git("mv", "from", "to")
    repo.commit({"to": numbered(21)})
    take(run, repo, start)
    assert files.files_between(run.project.mirror, run.start, run.head)[0].is_renamed
    monkeypatch.setattr(files, "RENAMES", ("--no-renames",))
    assert added(whole(admin, f"/runs/{run.pk}/diff")) == ["line 21"]


@pytest.mark.parametrize("content", [b"", b"run()\n", b"\0run()\n"])
def test_a_submodule_that_becomes_a_file_shows_both(admin, run, repo, content):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},a.py")
    repo.git("commit", "-m", "A submodule")
    start = repo.tip()
    repo.git("rm", "--cached", "a.py")
    commit_all(run, repo, start, {"a.py": content})
    page = whole(admin, f"/runs/{run.pk}/diff")
    assert [text for *_, text in rows(page, "removed")] == [f"Commit {'1' * 40}"]
    assert added(page) == content.decode().replace("\0", "U+0000").splitlines()
