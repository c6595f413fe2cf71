"""allauth's clients for GitHub and OpenID Connect, made from Trident's own rows. Importing them is slow."""

from typing import Any
from urllib.parse import quote

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest, HttpResponse

from trident.accounts.models import Provider
from trident.github.hosts import addresses
from trident.people.signin.providers import callback_of
from trident.projects.keys import unseal

BASIC, IN_THE_BODY = "client_secret_basic", "client_secret_post"


class GitHubExchange(GitHubOAuth2Adapter):
    def __init__(self, request: HttpRequest, app: SocialApp) -> None:
        super().__init__(request)
        self.provider_id, (web, api) = app.provider_id, addresses(app.settings["server_url"])
        self.authorize_url, self.access_token_url = f"{web}/login/oauth/authorize", f"{web}/login/oauth/access_token"
        self.profile_url = f"{api}/user"

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return callback_of(request, app.provider_id)


class OpenIdExchange(OpenIDConnectOAuth2Adapter):
    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return callback_of(request, app.provider_id)

    def get_access_token_data(
        self, request: HttpRequest, app: SocialApp, client: OAuth2Client, pkce_code_verifier: str | None = None
    ) -> Any:
        """An issuer may hold a client to one way of sending its secret, and does not say which. So each is tried."""
        offered = self.openid_config.get("token_endpoint_auth_methods_supported") or (BASIC, IN_THE_BODY)
        refusals = []
        for method in [each for each in (BASIC, IN_THE_BODY) if each in offered] or [BASIC]:
            client.basic_auth = method == BASIC
            # OAuth wants both escaped inside the header, which allauth leaves out.
            client.consumer_key, client.consumer_secret = (
                quote(part, safe="") if client.basic_auth else part for part in (app.client_id, app.secret)
            )
            try:
                return super().get_access_token_data(request, app, client, pkce_code_verifier)
            except OAuth2Error as error:
                refusals.append(f"{method}: {error}")
        raise OAuth2Error("; ".join(refusals))


class Keyed:
    app: SocialApp

    def serialize(self) -> dict[str, Any]:
        """How a sign-in that waits for its second factor remembers the service. allauth would keep only the kind."""
        return {"id": self.app.provider_id}


class GitHub(Keyed, GitHubProvider):
    def get_oauth2_adapter(self, request: HttpRequest) -> GitHubExchange:
        return GitHubExchange(request, self.app)

    def extract_extra_data(self, data: Any) -> dict[str, str]:
        return {"login": str(data["login"])}


class OpenId(Keyed, OpenIDConnectProvider):
    oauth2_adapter_class = OpenIdExchange

    def extract_extra_data(self, data: Any) -> dict[str, str]:
        """Only a name to show is kept. No address is ever used to find an account."""
        said = data["userinfo"]
        return {"login": str(said.get("preferred_username") or said.get("email") or said.get("name") or "")}


def client_for(request: HttpRequest, provider: Provider) -> GitHub | OpenId:
    app = SocialApp(
        provider=provider.kind,
        provider_id=provider.key,
        name=provider.label,
        client_id=provider.client_id,
        secret=unseal(provider.sealed_secret),
        settings={"server_url": provider.url, "oauth_pkce_enabled": True},
    )
    return (GitHub if provider.kind == Provider.Kind.GITHUB else OpenId)(request, app)


def hear_answer(request: HttpRequest, provider: Provider) -> HttpResponse:
    exchange = client_for(request, provider).get_oauth2_adapter(request)
    response: HttpResponse = OAuth2CallbackView.adapter_view(exchange)(request)
    return response
