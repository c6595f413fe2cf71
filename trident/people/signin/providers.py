"""The services that an admin lets people sign in with."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils.text import slugify

from trident.accounts.actions import require_admin
from trident.accounts.models import Provider, User
from trident.accounts.ways import links_of
from trident.audit.log import record
from trident.github.hosts import addresses
from trident.projects.keys import seal
from trident.web.address import LOOPBACK_HOSTS

DISCOVERY = "/.well-known/openid-configuration"


def provider_named(key: str) -> Provider:
    if provider := Provider.objects.filter(key=key).first():
        return provider
    raise Http404(f"There is no sign-in service “{key}”.")


def origin_of(request: HttpRequest) -> str:
    public = settings.TRIDENT_PUBLIC_URL
    return public.origin if public else f"{request.scheme}://{request.get_host()}"


def callback_of(request: HttpRequest, key: str) -> str:
    """Each service has its own, so that the answer of one cannot pass for another's."""
    return origin_of(request) + reverse("provider_callback", args=[key])


@transaction.atomic
def add_provider(actor: User, *, kind: str, label: str, url: str, client_id: str, secret: str) -> Provider:
    require_admin(actor)
    label = " ".join(label.split()) or Provider.Kind(kind).label
    url = addresses(url)[0] if kind == Provider.Kind.GITHUB else _issuer(url)
    provider = Provider(key=slugify(label)[:40], kind=kind, label=label, url=url)
    if not provider.key:
        raise ValidationError({"label": "The name needs a Latin letter or a digit, since it becomes an address."})
    if Provider.objects.filter(key=provider.key).exists():
        raise ValidationError({"label": "Another service has this name."})
    if Provider.objects.filter(kind=kind, url=url).exists():
        raise ValidationError({"url": "This service has already been added."})
    if not secret.strip():
        raise ValidationError({"secret": "Give the client secret."})
    _save(provider, client_id, secret)
    record(actor, "provider.added", provider.key, kind=kind, url=url, client_id=provider.client_id)
    return provider


@transaction.atomic
def change_provider(actor: User, key: str, *, client_id: str = "", secret: str = "") -> Provider:
    """What is blank stays as it is."""
    require_admin(actor)
    provider = provider_named(key)
    _save(provider, client_id or provider.client_id, secret)
    record(actor, "provider.changed", key, client_id=provider.client_id, secret_replaced=bool(secret.strip()))
    return provider


@transaction.atomic
def remove_provider(actor: User, key: str) -> Provider:
    """Its links go with it, so that a later service of the same name inherits no one."""
    require_admin(actor)
    provider, could = provider_named(key), User.objects.admins().able_to_sign_in().exists()
    links = links_of().filter(provider=key)
    record(actor, "provider.removed", key, unlinked=sorted(links.values_list("user__username", flat=True)))
    links.delete()
    provider.delete()
    if could and not User.objects.admins().able_to_sign_in().exists():
        raise ValidationError("No admin could sign in without it. Set a password first.")
    return provider


def _save(provider: Provider, client_id: str, secret: str) -> None:
    if not (client_id + secret.strip()).isprintable():
        raise ValidationError("The client ID and the secret are each one line of text.")
    provider.client_id = client_id.strip()
    provider.sealed_secret = seal(secret.strip()) if secret.strip() else provider.sealed_secret
    provider.full_clean()
    provider.save()


def _issuer(given: str) -> str:
    url = given.strip().removesuffix(DISCOVERY).rstrip("/")
    try:
        URLValidator(["http", "https"])(url)
    except ValidationError:
        raise ValidationError({"url": "Give the issuer's address, such as https://id.example.com."}) from None
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValidationError({"url": "An issuer's address holds only a host, a port and a path."})
    if parts.scheme == "http" and parts.hostname not in LOOPBACK_HOSTS:
        raise ValidationError({"url": "Use https://, since the secret is sent to this address."})
    return url
