"""Passwords, second factors and links are changed only in a browser, so that a token cannot go round them."""

from typing import Annotated

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from trident.accounts.models import Provider
from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Body, granted
from trident.people.signin import providers

router = Router(auth=ADMIN, tags=["People"])
Text = Annotated[str, Field(max_length=2000)]


class NewSignInProvider(Body):
    kind: Provider.Kind
    label: Text = ""
    url: Text = ""
    client_id: Text
    secret: Text


class SignInProviderChange(Body):
    client_id: Text = ""
    secret: Text = ""


class SignInProvider(Answer):
    key: str
    kind: str
    label: str
    url: str
    client_id: str
    callback_url: str


@router.get("/sign-in-providers", response=Page[SignInProvider])
def list_sign_in_providers(request: HttpRequest, paging: Query[Paging]) -> Page[SignInProvider]:
    """The services that people can sign in with."""
    return paging.of(Provider.objects.all(), lambda each: _provider(request, each))


@router.post("/sign-in-providers", response={201: SignInProvider})
def add_sign_in_provider(request: HttpRequest, body: NewSignInProvider) -> Status[SignInProvider]:
    """Let people sign in with GitHub or an OpenID Connect issuer. The secret is never shown again."""
    return Status(201, _provider(request, providers.add_provider(granted(request)[0], **body.model_dump(mode="json"))))


@router.patch("/sign-in-providers/{key}", response=SignInProvider)
def change_sign_in_provider(request: HttpRequest, key: str, body: SignInProviderChange) -> SignInProvider:
    """Replace the client ID or the secret."""
    return _provider(request, providers.change_provider(granted(request)[0], key, **body.model_dump()))


@router.delete("/sign-in-providers/{key}", response=SignInProvider)
def remove_sign_in_provider(request: HttpRequest, key: str) -> SignInProvider:
    """Remove the service, and every person's link to it."""
    return _provider(request, providers.remove_provider(granted(request)[0], key))


def _provider(request: HttpRequest, provider: Provider) -> SignInProvider:
    return SignInProvider.model_validate(
        vars(provider) | {"callback_url": providers.callback_of(request, provider.key)}
    )
