"""Keeping the model's key out of what its server sends back."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

CREDENTIAL_HEADER = re.compile(r"auth|key|token$|secret|cookie|password|credential", re.IGNORECASE)
# Local model servers take keys such as "test", and masking that word would corrupt the model's answers.
SHORTEST_IN_AN_ANSWER = 8
# A value this long is masked whatever its header is called.
LIKELY_SECRET = 20


class Mask:
    def __init__(self, headers: Mapping[str, str], *, failure: bool) -> None:
        keys = [
            key
            for name, value in headers.items()
            for key in value.split()[-1:]
            if (CREDENTIAL_HEADER.search(name) or len(key) >= LIKELY_SECRET)
            and (failure or len(key) >= SHORTEST_IN_AN_ANSWER)
        ]
        forms = {form.encode() for key in keys for form in (key, quote(key, safe=""), key.replace("/", r"\/"))}
        self.secrets = sorted(forms, key=len, reverse=True)

    def apply(self, data: bytes) -> bytes:
        for secret in self.secrets:
            data = data.replace(secret, b"*" * len(secret))
        return data

    def stream(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Hold back only an ending that could be the start of a key. An event ends in a blank line, so none waits."""
        held = b""
        for chunk in chunks:
            data = self.apply(held + chunk)
            starts = (n for secret in self.secrets for n in range(1, len(secret)) if data.endswith(secret[:n]))
            cut = len(data) - max(starts, default=0)
            held = data[cut:]
            yield data[:cut]
        yield held
