"""Showing a room its conflicts as a merge in progress, so that `git status`, `checkout --theirs` and `commit` work."""

from trident.vcs.git import text
from trident.vcs.mirror import Merge, Mirror
from trident.vcs.slot import Slot


def keep_sides(mirror: Mirror, commit: str, merge: Merge) -> None:
    """`commit` holds the merge's markers. Its parents cannot give the merge again, which may have had another base."""
    if merge.conflicts:
        mirror.keep(_ref(commit), mirror.commit(merge.tree, merge.sides, "The sides of a conflict", scratch=True))


def lay_merge(slot: Slot, commit: str) -> None:
    """For a slot at `commit` whose .git is new. Once there is work on top of the markers, it is a plain checkout."""
    mirror = slot.mirror
    if not (sides := mirror.resolve(_ref(commit))):
        return
    merged = mirror.run("merge-tree", "--write-tree", "-z", "--no-messages", *_parents(mirror, sides), allow=(0, 1))
    stages = merged.stdout.split(b"\0")[1:-1]
    paths = dict.fromkeys(stage.split(b"\t", 1)[1] for stage in stages)
    # A path's stages can be loaded only once its plain entry has gone.
    rows = [*(b"0 %s\t%s" % (b"0" * len(commit), path) for path in paths), *stages]
    stdin = b"".join(row + b"\0" for row in rows)
    slot.git("update-index", "-z", "--index-info", stdin=stdin, index=slot.room_git.path / "index")
    slot.room_git.begin_merge(*_parents(mirror, commit))


def _parents(mirror: Mirror, commit: str) -> list[str]:
    return text(mirror.run("rev-parse", f"{commit}^1", f"{commit}^2").stdout).split()


def _ref(commit: str) -> str:
    return f"refs/conflicts/{commit}"
