"""Real git repositories for tests."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Tester" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "tester@example.com" for who in ("AUTHOR", "COMMITTER")},
}


@dataclass
class Repository:
    path: Path

    @classmethod
    def create(cls, path, files=None, branch="main", options=()):
        path.mkdir(parents=True)
        repository = cls(path)
        repository.git("init", f"--initial-branch={branch}", *options)
        repository.commit({"README.md": "A project.\n", **(files or {})})
        return repository

    def git(self, *arguments):
        command = ["git", "-c", "core.quotePath=false", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=ENV, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(content)

    def commit(self, files, message="A person's commit"):
        self.write(files)
        self.git("add", "--force", "--", *files)
        self.git("commit", "-m", message)
        return self.tip()

    def clone(self, path, *options):
        self.git("clone", *options, self.path.as_uri(), path)
        return Repository(path)

    def tip(self, revision="HEAD"):
        return self.git("rev-parse", revision)

    def show(self, name, revision="HEAD"):
        return self.git("show", f"{revision}:{name}")

    def files(self, revision="HEAD"):
        return self.git("ls-tree", "-r", "--name-only", revision).splitlines()

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").splitlines()
