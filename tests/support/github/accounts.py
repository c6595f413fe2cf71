"""Routes for people, Apps, their installations, and the pages of the manifest flow."""

import html
import json
import re
import secrets
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode

from tests.support.github.routing import Refusal, route
from tests.support.github.webhooks import Hook
from tests.support.github.world import Credential

PAGE = {"Content-Type": "text/html; charset=utf-8"}


@route("GET", "/meta", signs_in=None)
def meta(call):
    return {"verifiable_password_authentication": False}


@route("GET", "/user")
def me(call):
    if call.credential.installation:
        raise Refusal(403, "Resource not accessible by integration")
    return call.user.json


@route("GET", "/users/{username}")
def user(call):
    if call["username"] not in call.github.users:
        raise Refusal(404, "Not Found")
    return call.github.users[call["username"]].json


@route("GET", "/app", signs_in="app")
def app(call):
    return call.app.json


@route("GET", "/app/installations", signs_in="app")
def installations(call):
    return call.page(each.json for each in _installations(call))


@route("GET", "/repos/{owner}/{repo}/installation", signs_in="app")
def installation_of_repo(call):
    return _one(each for each in _installations(call) if call.repo in each.repos).json


@route("POST", "/app/installations/{installation_id}/access_tokens", signs_in="app")
def mint(call):
    installation = _one(each for each in _installations(call) if each.id == call["installation_id"])
    wanted = (call.body or {}).get("repository_ids")
    if set(wanted or []) - {repo.id for repo in installation.repos}:
        raise Refusal(422, "There is at least one repository that does not exist or is not accessible.")
    token, expires = f"ghs_{call.app.id}_{secrets.token_urlsafe(200)}", int(time.time()) + 3600
    permissions = dict((call.body or {}).get("permissions", installation.permissions))
    call.github.credentials[token] = Credential(call.app.bot, permissions, None, installation, wanted, expires)
    expires_at = datetime.fromtimestamp(expires, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return 201, {"token": token, "expires_at": expires_at, "permissions": permissions}


@route("POST", "/settings/apps/new", described=False)
@route("POST", "/organizations/{org}/settings/apps/new", described=False)
def manifest_page(call):
    manifest = json.loads(dict(parse_qsl(call.body.decode()))["manifest"])
    code = secrets.token_hex(10)
    call.github.codes[code] = manifest, call.values.get("org", "owner")
    back = f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': call.query['state']})}"
    return 200, f'<a href="{html.escape(back)}">Create GitHub App</a>'.encode(), PAGE


@route("POST", "/app-manifests/{code}/conversions", signs_in=None)
def convert(call):
    github = call.github
    if call["code"] not in github.codes:
        raise Refusal(404, "Not Found")
    manifest, owner = github.codes.pop(call["code"])
    slug = re.sub(r"\W+", "-", manifest["name"].lower())
    app = github.add_app(slug, manifest["default_permissions"], manifest.get("default_events", []), owner)
    app.setup_url, hook = manifest["setup_url"], manifest.get("hook_attributes", {})
    if active := hook and hook.get("active", True):
        github.webhooks.hooks.append(Hook(hook["url"], app.webhook_secret, app.events, lambda repo: True))
    return 201, app.json | {"pem": app.pem, "webhook_secret": app.webhook_secret if active else None}


@route("GET", "/github-apps/{slug}/installations/new", described=False)
def install_page(call):
    app = _one(app for app in call.github.apps.values() if app.slug == call["slug"])
    installation = call.github.install(app, *(repo for repo in call.github.repos if repo.owner is app.owner))
    back = f"{app.setup_url}?installation_id={installation.id}&setup_action=install"
    return 200, f'<a href="{html.escape(back)}">Install</a>'.encode(), PAGE


def _installations(call):
    return [each for each in call.github.installations if each.app is call.app]


def _one(found):
    for each in found:
        return each
    raise Refusal(404, "Not Found")
