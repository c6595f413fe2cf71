"""Which files are folded because a program wrote them. Nothing that the change says of a file counts."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from reviewqueue.runs.diff.files import decoded, encoded, files_between, sizes_of
from trident.risks.dependencies import LOCK_FILES
from trident.vcs.mirror import Mirror

MINIFIED = (".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map")
# Bytes in the average line of a minified file.
LONG = 200
ATTRIBUTE = "linguist-generated"


@lru_cache(maxsize=16)
def generated_between(mirror: Mirror, old_tree: str, new_tree: str, policy: str) -> frozenset[int]:
    """The files' numbers. A renamed file counts only if it does under both its names."""
    files = files_between(mirror, old_tree, new_tree)
    marked = _marked(mirror, policy, {side.path for file in files for side in (file.old, file.new)})
    new = [file for file in files if not file.old.blob and file.path.endswith(MINIFIED)]
    sizes = sizes_of(mirror, [file.new for file in new])
    only_in_name = {file.path for file in new if sizes.get(file.new.blob, 0) < LONG * file.added}

    def counts(path: str) -> bool:
        minified = path.endswith(MINIFIED) and path not in only_in_name
        return marked.get(path, minified or path.rpartition("/")[2] in LOCK_FILES)

    return frozenset(file.number for file in files if counts(file.old.path) and counts(file.new.path))


def _marked(mirror: Mirror, policy: str, paths: Collection[str]) -> dict[str, bool]:
    """What the .gitattributes files of the policy commit say, of the paths that they speak of."""
    folders = {PurePosixPath(folder) for folder in {path.rpartition("/")[0] for path in paths}}
    names = {str(each / ".gitattributes") for folder in folders for each in (folder, *folder.parents)}
    rules = mirror.read(policy, filter(str.isprintable, names)) if policy and names else {}
    if not any(ATTRIBUTE.encode() in content for content in rules.values()):
        return {}
    with TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        mirror.run("read-tree", policy, env=env)
        request = encoded("".join(f"{path}\0" for path in paths))
        reply = mirror.run("check-attr", "--cached", "--stdin", "-z", ATTRIBUTE, env=env, stdin=request).stdout
    fields = decoded(reply).split("\0")
    said = zip(fields[:-1:3], fields[2::3], strict=True)
    return {path: value in ("set", "true") for path, value in said if value != "unspecified"}
