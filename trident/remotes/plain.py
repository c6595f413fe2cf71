"""A plain git repository as the remote: a local path, bare or not, or a URL."""

import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from trident.locks import locked
from trident.remotes.remote import Moved, Refused, RemoteError
from trident.remotes.source import is_local
from trident.vcs.git import INERT, GitError, git, text
from trident.vcs.mirror import Mirror

HEADS = "refs/heads/"
LOOK_SECONDS = 60
TRANSFER_SECONDS = 600

# Unlike the mirror's own calls, these keep the operator's git settings, for their credential helpers and URL rewrites.
ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0"}
# git hands none of its -c options to the far end of a push, even on the same machine.
LOCAL_RECEIVER = shlex.join(
    ["git", *INERT, "-c", "receive.autoGc=false", "-c", "receive.denyCurrentBranch=refuse", "receive-pack"]
)


@dataclass(frozen=True)
class PlainGit:
    source: str
    mirror: Mirror

    def survey(self) -> tuple[str, dict[str, str]]:
        default, branches = "", {}
        for line in text(self._look("ls-remote", "--symref", self.source, "HEAD", f"{HEADS}*")).splitlines():
            value, ref = line.split("\t")
            if value.startswith("ref: "):
                default = value.removeprefix(f"ref: {HEADS}") if ref == "HEAD" else default
            elif ref.startswith(HEADS):
                branches[ref.removeprefix(HEADS)] = value
        return default, branches

    def tips(self, *branches: str) -> dict[str, str]:
        return {branch: self._fetched(branch, tip) for branch, tip in self._listed(*branches).items()}

    def move(self, branch: str, commit: str, *, expected: str) -> None:
        if folder := self._checked_out_in(branch):
            self._fast_forward(folder, branch, commit, expected)
        else:
            self._push(commit, branch, expected)
        self._note(commit)

    def delete(self, branch: str, *, expected: str) -> None:
        self._push("", branch, expected)

    def _listed(self, *branches: str) -> dict[str, str]:
        refs = {HEADS + branch: branch for branch in branches}
        if is_local(self.source):
            # Half the cost of ls-remote, which starts a second git.
            listing = self._look("for-each-ref", "--format=%(objectname)%09%(refname)", *refs, within=Path(self.source))
        else:
            listing = self._look("ls-remote", "--heads", self.source, *refs)
        rows = (line.split("\t") for line in text(listing).splitlines())
        return {refs[ref]: tip for tip, ref in rows if ref in refs}

    def _fetched(self, branch: str, tip: str) -> str:
        """The branch's tip once it is in the mirror: `tip`, or a newer one."""
        if self._noted(tip).exists():
            return tip
        # Not named after the branch, so that `a` and `a/b` can follow one another.
        ref = f"refs/fetched/{hashlib.sha256(branch.encode()).hexdigest()[:16]}"
        with locked(self.mirror.path / "fetching"):
            options = ("--quiet", "--update-shallow", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
            self._run("fetch", *options, self.source, f"+{HEADS}{branch}:{ref}", timeout=TRANSFER_SECONDS)
            self.mirror.run("pack-refs")
            tip = self.mirror.resolve(ref) or tip
        self._note(tip)
        return tip

    def _noted(self, commit: str) -> Path:
        """Marks a commit as whole in the mirror. Its object alone is no proof, since a fetch can be cut short."""
        return self.mirror.path / "whole" / commit

    def _note(self, commit: str) -> None:
        self._noted(commit).parent.mkdir(exist_ok=True)
        self._noted(commit).touch()

    def _push(self, commit: str, branch: str, expected: str) -> None:
        receiver = [f"--receive-pack={LOCAL_RECEIVER}"] if is_local(self.source) else []
        options = ("--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        lease = f"--force-with-lease={HEADS}{branch}:{expected}"
        refspec = f"{commit}:{HEADS}{branch}"
        pushed = self._run("push", *options, *receiver, lease, self.source, refspec, timeout=TRANSFER_SECONDS, allow=1)
        if pushed.returncode:
            self._require_at(branch, expected)
            reason = text(pushed.stderr).strip()[-2000:]
            if b"[remote rejected]" in pushed.stdout:
                raise Refused(f"{self.source} refused the change to {branch}.\n\n{reason}")
            raise RemoteError(f"The push to {self.source} failed.\n\n{reason}")

    def _checked_out_in(self, branch: str) -> Path | None:
        if not is_local(self.source):
            return None
        ref = HEADS + branch
        listing = self._look("for-each-ref", "--format=%(refname) %(worktreepath)", ref, within=Path(self.source))
        folders = [row.removeprefix(f"{ref} ") for row in text(listing).splitlines() if row.startswith(f"{ref} /")]
        # A bare repository is listed as the work tree of its default branch.
        return next((Path(folder) for folder in folders if Path(folder, ".git").exists()), None)

    def _fast_forward(self, folder: Path, branch: str, commit: str, expected: str) -> None:
        """Update a person's files as their own fast-forward would, or leave all of them alone."""
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        self.mirror.keep(f"refs/offered/{commit}", commit)
        self._run(*fetch, str(self.mirror.path), f"refs/offered/{commit}", within=folder, timeout=TRANSFER_SECONDS)
        at = text(self._look("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", within=folder)).split()
        if at != [expected, HEADS + branch]:
            raise Moved(f"{branch} has changed in {folder}.")
        # The person's own options for this branch could turn the fast-forward into something else.
        plain = ("-c", f"branch.{branch}.mergeOptions=", "-c", "submodule.recurse=false")
        options = ("--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures")
        try:
            self._run(*plain, "merge", *options, commit, within=folder, timeout=TRANSFER_SECONDS)
        except RemoteError as error:
            self._require_at(branch, expected)
            raise Refused(
                f"{branch} is checked out in {folder}, and something there is in the way. Nothing was changed. "
                f"Commit, stash or move it, then retry.\n\n{error.__cause__}"
            ) from None

    def _require_at(self, branch: str, expected: str) -> None:
        if self._listed(branch).get(branch, "") != expected:
            raise Moved(f"{branch} has changed in {self.source}.")

    def _look(self, *arguments: str, within: Path | None = None) -> bytes:
        return self._run(*arguments, within=within, timeout=LOOK_SECONDS).stdout

    def _run(
        self, *arguments: str, timeout: float, within: Path | None = None, allow: int = 0
    ) -> CompletedProcess[bytes]:
        """In the mirror, or `within` a local repository."""
        # The ceiling keeps git from settling on a repository further up when this one has gone.
        env = {**ENVIRONMENT, "GIT_CEILING_DIRECTORIES": str(within.parent)} if within else ENVIRONMENT
        place = ("-C", within) if within else ("--git-dir", self.mirror.path)
        try:
            return git(*place, *arguments, env=env, timeout=timeout, allow=(0, allow))
        except GitError as error:
            raise RemoteError(f"git could not use {self.source}: {error}") from error
