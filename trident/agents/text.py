"""Text from an agent or a person, made fit for a database and a page."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. JSON can spell both."""
    return _UNSTORABLE.sub("\ufffd", text)


def as_typed(text: str) -> str:
    """A person's lines, which a browser sends with CRLF."""
    return storable(text.replace("\r\n", "\n"))


def shorten(text: str, limit: int) -> str:
    """Keeps both ends, since a command's output names its subject first and its outcome last."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters left out …] {text[-half:]}"
