from reviewqueue.runs.diff import MAX_FILE_LINES, MAX_LINES, read_diff
from tests.pages.records import built
from trident.vcs.mirror import Mirror

NAMES = [
    "日本語.txt",
    "a b/c b/d",
    'say "はい"',
    "tab\there",
    "new\nline",
    "back\\slash",
    " edges ",
    "b/x",
    "@@ -1 +1 @@",
]


def files_of(repo, start):
    repo.git("config", "core.quotePath", "false")  # As in a project's mirror.
    return read_diff(Mirror(repo.path / ".git").diff(start, repo.tip())).files


def test_any_name_and_content_is_read_back(repo):
    start = repo.tip()
    lines = ["diff --git a/x b/x\n", "++ b/x\n", "@@ -1 +1 @@\r\n", "form\ffeed\rreturn\u2028on\n", "no end"]
    repo.commit(dict.fromkeys(NAMES, "".join(lines)))
    files = files_of(repo, start)
    assert sorted(file.path for file in files) == sorted(NAMES)
    for file in files:
        assert [row.value for row in file.rows[1:] if row.is_added] == [*lines[:-1], "no end\n"]
        assert (file.is_new, file.added, file.removed, file.left_out) == (True, 5, 0, 0)


def test_changes_without_lines_are_named(repo):
    start = repo.commit({"old name": "Kept as it is.\n", "tool": "run\n", "gone": "Dropped\n"})
    repo.git("mv", "old name", 'new "name"')
    repo.git("rm", "gone")
    (repo.path / "tool").chmod(0o755)
    (repo.path / "image").write_bytes(b"\0\xff")
    repo.git("add", "--all")
    repo.commit({"empty": ""})
    files = {file.path: file for file in files_of(repo, start)}
    assert files['new "name"'].old_path == "old name"
    assert (files["tool"].mode, files["tool"].rows) == ("100755", [])
    assert (files["gone"].is_deleted, files["image"].is_binary, files["empty"].is_new) == (True, True, True)


def test_a_large_file_is_left_out_with_a_note_and_hides_no_other(admin, new_run, repo):
    run = new_run()
    built(run, repo, {"a.lock": "pinned\n" * MAX_LINES, "b.min": "x" * 3_000_000, "c.py": "the real change\n"})
    page = admin.get(f"/runs/{run.pk}/diff").text
    assert ("pinned" in page, "the real change" in page, page.count("Show this file")) == (False, True, 2)
    assert admin.get(f"/runs/{run.pk}/diff?file=1").text.count("pinned") == MAX_LINES
    too_wide = admin.get(f"/runs/{run.pk}/diff?file=2").text
    assert "too large to show whole" in too_wide
    assert len(too_wide) < 100_000


def test_one_file_is_cut_at_its_own_limit():
    length = MAX_FILE_LINES + 9
    [file] = read_diff(f"diff --git a/x b/x\n@@ -0,0 +1,{length} @@\n" + "+line\n" * length, only=1).files
    assert (len(file.rows), file.left_out) == (MAX_FILE_LINES, 10)
