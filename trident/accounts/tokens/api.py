from datetime import datetime
from typing import Annotated, Literal

from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field, StrictInt

from trident.accounts.models.tokens import MAX_NAME, Scope, Token
from trident.accounts.tokens import actions
from trident.api.paging import Page, Paging
from trident.api.route import ACCOUNT, Answer, Bearer, Body, granted, token_of

router = Router(tags=["Tokens"])
ScopeName = Literal["read", "submit", "decide", "all"]


class TokenBody(Body):
    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
    scope: ScopeName
    days: Annotated[StrictInt, Field(ge=1, le=actions.MAX_DAYS)] | None = Field(
        None, description="How long it lasts. Left out, it lasts as long as the token that asks."
    )


class TokenFilters(Paging):
    account: str = Field("", description="Whose tokens an admin wants, if not everyone's.")


class TokenFacts(Answer):
    id: int
    account: str
    name: str
    scope: ScopeName
    state: Literal["valid", "expired", "revoked"]
    created: datetime
    expires: datetime | None
    used: datetime | None = Field(description="When it was last used, to within an hour.")


class NewToken(TokenFacts):
    token: str = Field(description="The secret. It is never shown again.")


@router.get("/token", response=TokenFacts)
def show_own_token(request: HttpRequest) -> TokenFacts:
    """The token that asks, and its account."""
    return _token(token_of(request))


@router.get("/tokens", auth=ACCOUNT, response=Page[TokenFacts])
def list_tokens(request: HttpRequest, filters: Query[TokenFilters]) -> Page[TokenFacts]:
    """Your tokens, the newest first. An admin gets everyone's."""
    tokens = actions.tokens_seen_by(granted(request)[0])
    return filters.of(tokens.filter(user__username=filters.account) if filters.account else tokens, _token)


@router.post("/tokens", auth=ACCOUNT, response={201: NewToken})
def create_token(request: HttpRequest, body: TokenBody) -> Status[NewToken]:
    """Make a token for your own account. It cannot outlast the one that asks."""
    scope, end = Scope[body.scope.upper()], token_of(request).expires
    token, secret = actions.create_token(granted(request)[0], body.name, scope, body.days, not_after=end)
    return Status(201, NewToken(**dict(_token(token)), token=secret))


@router.delete("/tokens/{int:pk}", auth=Bearer(actions.token_for, Scope.ALL), response=TokenFacts)
def revoke_token(request: HttpRequest, pk: int) -> TokenFacts:
    """Revoke a token, at once and for good, with the tokens, links and checkout commands that it made."""
    return _token(actions.revoke(granted(request)[0], pk))


def _token(token: Token) -> TokenFacts:
    facts = {name: getattr(token, name) for name in ("id", "name", "state", "created", "expires", "used")}
    return TokenFacts.model_validate(facts | {"account": token.user.username, "scope": token.get_scope_display()})
