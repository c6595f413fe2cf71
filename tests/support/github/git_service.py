"""git over HTTP, by `git http-backend`, behind GitHub's checks."""

import base64
import re
import subprocess
from urllib.parse import urlencode

from tests.support.github.routing import Refusal
from tests.support.repository import ENV

GIT_PATH = re.compile(r"/([^/]+/[^/]+)\.git(/info/refs|/git-upload-pack|/git-receive-pack)")
# GitHub gives some reasons in the ref's status alone, which no hook can set. These lines are turned into that.
STATUS_ALONE = re.compile(rb"\[\[(ng .*?)\]\]")
PRE_RECEIVE = """#!/bin/sh
while read -r old new ref; do
  if [ -n "$FAILURE" ]; then echo "[[ng $ref $FAILURE]]" >&2; exit 1; fi
  case " $PROTECTED " in *" ${ref#refs/heads/} "*)
    echo "error: GH006: Protected branch update failed for $ref." >&2; exit 1 ;;
  esac
  case $new in *[!0]*)
    if [ -z "$WORKFLOWS" ] && [ -n "$(git rev-list "$new" --not --all -- .github/workflows)" ]; then
      echo "[[ng $ref refusing to allow a token to update a workflow without the workflows permission]]" >&2; exit 1
    fi ;;
  esac
done
"""


def serve_git(call, content):
    github, (name, service) = call.github, GIT_PATH.fullmatch(call.path).groups()
    basic = base64.b64decode(call.headers.get("Authorization", "").removeprefix("Basic ")).decode()
    token = basic.partition(":")[2]
    call.credential = github.credentials.get(token)
    if not call.credential or not call.credential.is_live:
        raise Refusal(401, "Invalid username or token.", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    repo = call.repo = github.repo_named(name)
    level = "write" if "receive-pack" in service + call.query.get("service", "") else "read"
    call.credential.require(repo, f"contents:{level}", level)
    env = ENV | {
        "GIT_PROJECT_ROOT": str(repo.git.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": call.headers.get("Git-Protocol", ""),
        "PATH_INFO": service,
        "QUERY_STRING": urlencode(call.query),
        "REQUEST_METHOD": call.verb,
        "REMOTE_USER": call.user.login,
        "CONTENT_TYPE": call.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(content)),
        "HTTP_CONTENT_ENCODING": call.headers.get("Content-Encoding", ""),
        "PROTECTED": " ".join(repo.protected),
        "WORKFLOWS": "yes" if call.credential.has("workflows:write") else "",
    }
    pushing = service == "/git-receive-pack"
    env["FAILURE"] = github.push_failures.pop() if pushing and github.push_failures else ""
    before = repo.heads() if pushing else {}
    output = subprocess.run(["git", "http-backend"], input=content, env=env, capture_output=True).stdout
    after = repo.heads() if pushing else {}
    for branch in sorted(before | after):
        if before.get(branch) != after.get(branch):
            repo.pushed(call.user, branch, before.get(branch, ""), after.get(branch, ""))
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    if pushing and (status := STATUS_ALONE.search(body)):
        body = _packet(b"\1" + _packet(b"unpack ok\n") + _packet(status[1] + b"\n") + b"0000") + b"0000"
    return int(headers.pop("Status", "200")[:3]), body, headers


def _packet(content):
    return b"%04x%s" % (len(content) + 4, content)
