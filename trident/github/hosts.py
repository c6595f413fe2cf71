"""Which GitHub an address means."""

from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from trident.web.address import LOOPBACK_HOSTS


def addresses(given: str) -> tuple[str, str]:
    """The roots of the pages and of the API, from any address on that host. Blank means github.com."""
    text = given.strip() or "github.com"
    problem = ValidationError({"url": "Give the server's address, such as https://github.example.com."})
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
        host, port = url.hostname or "", f":{url.port}" if url.port not in (None, 443) else ""
        # An intranet's host may have a name of one word, which Django takes only with a domain.
        URLValidator(["http", "https"])(f"{url.scheme}://{host if '.' in host else f'{host}.local'}")
    except (ValueError, ValidationError):
        raise problem from None
    if "@" in url.netloc:
        raise problem
    if url.scheme == "http" and host not in LOOPBACK_HOSTS:
        raise ValidationError({"url": "Use https://, since tokens are sent to this address."})
    if host in ("github.com", "www.github.com", "api.github.com") or host.endswith(".ghe.com"):
        host = host.removeprefix("www.").removeprefix("api.")
        return f"https://{host}", f"https://api.{host}"
    return f"{url.scheme}://{host}{port}", f"{url.scheme}://{host}{port}/api/v3"
