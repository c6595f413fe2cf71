import html
import json
import re
from urllib.parse import urlsplit

import httpx
import pytest
from django.core.exceptions import ValidationError

from tests.pages.conftest import signed_in
from trident.accounts.actions import OPERATOR
from trident.audit.models import Entry
from trident.github.connecting import connect_token, disconnect
from trident.github.hosts import addresses
from trident.github.models import Connection, Repository
from trident.github.needs import APP_PERMISSIONS
from trident.github.posts import is_ours, signed
from trident.github.repositories import add_repository, check_again, reachable
from trident.projects.keys import unseal
from trident.projects.models import Project
from trident.web.address import PublicUrl


@pytest.mark.parametrize(
    ("given", "api"),
    [
        ("", "https://api.github.com"),
        (" https://GitHub.com/owner/shop ", "https://api.github.com"),
        ("acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.com:8443/api/v3/", "https://git.example.com:8443/api/v3"),
        ("forge", "https://forge/api/v3"),
    ],
)
def test_any_address_on_a_host_leads_to_its_api(given, api):
    assert addresses(given)[1] == api


@pytest.mark.parametrize(
    "given", ["http://git.example.com", "ftp://a.example", "https://u:p@a.example", "a b", "a:x", "a;b"]
)
def test_an_unsafe_or_broken_address_is_refused(given):
    with pytest.raises(ValidationError):
        addresses(given)


def test_a_bad_token_or_another_kind_of_server_is_refused_and_the_token_is_not_shown(admin, github):
    form = {"url": github.url, "token": "ghp_wrong"}
    refused = admin.post("/settings/github/token", form)
    assert "Bad credentials" in refused.text
    assert "ghp_wrong" not in refused.text
    assert "Paste the token alone" in admin.post("/settings/github/token", form | {"token": "a\nb"}).text
    github.fail("GET", "/user", 404)
    assert "does not answer as GitHub does" in admin.post("/settings/github/token", form).text
    refused = admin.post("/settings/github/app", {"url": github.url, "app_id": 1, "private_key": "half a key"})
    assert ("whole of the .pem" in refused.text, "half a key" in refused.text) == (True, False)
    assert not Connection.objects.exists()


@pytest.mark.parametrize(
    ("login", "token", "named"),
    [
        ("owner", {"permissions": {"contents": "read", "issues": "write", "actions": "read"}}, "Contents Pull Commit"),
        ("owner", {"scopes": "public_repo"}, "Contents Pull Issues Commit Actions"),
        ("outsider", {}, "Contents Pull Issues Commit"),
    ],
)
def test_missing_permissions_are_named_before_there_is_a_project(db, github, shop, login, token, named):
    connection = connect_token(OPERATOR, url=github.url, token=github.token(login, **token))
    with pytest.raises(ValidationError) as refusal:
        add_repository(OPERATOR, connection, repository="owner/shop")
    assert re.findall(r"[:;] (\w+)", refusal.value.messages[0]) == named.split()
    assert not Project.objects.exists()


def test_a_fine_grained_token_is_tried_out_without_changing_anything(db, github, shop):
    token = github.token("owner", {name: level for name, level in APP_PERMISSIONS.items() if name != "checks"})
    added = add_repository(OPERATOR, connect_token(OPERATOR, url=github.url, token=token), repository="owner/shop")
    assert [each.name for each in added.optional] == ["checks", "workflows"]
    assert github.writes == []
    assert added.project.tip == shop.heads()["main"]


def test_a_new_token_replaces_the_old_and_a_project_can_move_to_an_app(by_token, github, request):
    old, token = by_token.repository.connection, github.token("owner")
    assert connect_token(OPERATOR, url=github.url, token=token) == old
    assert unseal(Connection.objects.get().sealed_credential) == token
    assert [each["project"] for each in reachable(OPERATOR, old)] == ["shop"]
    with pytest.raises(ValidationError, match="already the project shop"):
        add_repository(OPERATOR, old, repository="owner/shop")
    with pytest.raises(ValidationError, match="in use by shop"):
        disconnect(OPERATOR, old)
    earlier_post = {"user": github.user("owner").json, "body": signed(by_token.repository, "plan", "Text")}

    request.getfixturevalue("by_app")
    disconnect(OPERATOR, old)
    assert Repository.objects.get().connection.is_app
    assert is_ours(Repository.objects.get(), earlier_post)
    logged = Entry.objects.filter(action__startswith="github.").order_by("pk").values_list("action", flat=True)
    assert [each.partition(".")[2] for each in logged] == [
        "connected",
        "credential_replaced",
        "connected",
        "disconnected",
    ]
    assert token not in str(list(Entry.objects.values()))


def test_with_a_public_address_a_token_adds_its_webhook_once(by_token, github, settings):
    settings.TRIDENT_PUBLIC_URL = PublicUrl("trident.example.com")
    for _ in range(2):
        check_again(OPERATOR, by_token.repository)
    assert [urlsplit(hook.url).netloc for hook in github.webhooks.hooks] == ["trident.example.com"]


def test_an_app_is_taken_only_from_the_session_that_asked_for_it(admin, github, settings):
    settings.TRIDENT_PUBLIC_URL = PublicUrl("trident.example.com")
    page = html.unescape(admin.post("/settings/github", {"url": github.url, "organisation": "acme"}).text)
    action, manifest = re.search(r'action="(http.*?)">\s*<input .*? value="(.*)">', page).groups()
    assert "workflows" not in json.loads(manifest)["default_permissions"]
    back = html.unescape(
        re.search('href="(.*?)"', httpx.post(action, data={"manifest": manifest}, trust_env=False).text)[1]
    )

    assert "not started in this browser" in signed_in("other", is_superuser=True).get(back, follow=True).text
    assert admin.get(back).url.endswith("/installations/new")
    [hook], connection = github.webhooks.hooks, Connection.objects.get()
    assert hook.url == f"https://trident.example.com/github/webhooks/{connection.key}"
    assert hook.secret == unseal(connection.sealed_webhook_secret)


def test_only_an_admin_reaches_the_pages(by_token):
    person, pk = signed_in("person"), by_token.repository.connection_id
    for path in ["", "/token", "/app", "/created", "/installed", f"/{pk}", f"/{pk}/remove"]:
        assert person.post(f"/settings/github{path}").status_code == 403, path
    assert person.post("/settings/projects/shop/github/check").status_code == 404
