"""Runs in the room before Codex, when that is on a subscription: `python -c THIS SIGN_IN CODEX OPTIONS...`.

Codex takes no lock to renew a sign-in, so attempts that start together would all spend the same one-time token, and a
vendor may answer that by revoking it. Here they take turns at a command that renews it if that is due.
"""

import fcntl
import json
import os
import subprocess
import sys
from contextlib import suppress


def main(folder: str, codex: str, *options: str) -> None:
    def ask(*words: str) -> int:
        return subprocess.run([codex, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=60).returncode

    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with suppress(subprocess.TimeoutExpired):
        # With no sign-in, Codex would try another host and report a failed connection.
        if ask("login", "status") != 0:
            print(json.dumps({"type": "turn.failed", "error": {"message": "Codex is not signed in."}}))
            sys.exit(1)
        ask("debug", "models")
    os.close(lock)
    os.execv(codex, [codex, *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
