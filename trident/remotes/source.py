"""A repository's address as a person gives it: a local path or a URL."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from trident.remotes.remote import RemoteError

SCHEMES = ("https", "http", "ssh", "git")
SCP_STYLE = re.compile(r"(\w[\w.-]*@)?\w[\w.-]*:[^:].*")


def normal_source(given: str) -> str:
    """An absolute path, or a URL that is safe to store and show."""
    source = given.strip()
    if len(source) > 1 and source[0] == source[-1] and source[0] in "'\"":
        source = source[1:-1]  # As file managers copy a path.
    if not source or re.search(r"[\x00-\x1f\ud800-\udfff]", source):
        raise RemoteError("Give the repository's path on the server, or its URL, on one line.")
    try:
        url = urlsplit(source)
    except ValueError:
        raise RemoteError(f"{source} is not a valid URL.") from None
    if url.scheme == "file":
        return _folder(unquote(url.path))
    if "://" in source:
        if url.scheme not in SCHEMES:
            raise RemoteError(f"Trident reaches a repository by {', '.join(SCHEMES)} or a local path.")
        if url.password or (url.username and url.scheme != "ssh"):
            raise RemoteError(
                "Leave the user and password out of the URL, which is stored and shown. "
                "Trident signs in with the git credential helper or SSH key of the account that runs it."
            )
        return source
    return source if SCP_STYLE.fullmatch(source) else _folder(source)


def is_local(source: str) -> bool:
    return source.startswith("/")


def _folder(name: str) -> str:
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, RuntimeError):
        raise RemoteError(f"There is no folder {name} that Trident can read on the server.") from None
    if not ((path / ".git").exists() or (path / "objects").is_dir()):
        above = next((parent for parent in path.parents if (parent / ".git").exists()), None)
        raise RemoteError(f"{path} is not a git repository." + (f" It is inside one: {above}." if above else ""))
    return str(path)
