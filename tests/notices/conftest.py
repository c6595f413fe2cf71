import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.notices.services import PUBLIC_HOST, Proxy, certificate, inbox, serving
from tests.pages.conftest import QUIET, admin, new_page, new_run, people, project  # noqa: F401
from tests.support.instance import Instance
from trident.web.address import PublicUrl


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def public(settings):
    settings.TRIDENT_PUBLIC_URL = PublicUrl.parse(f"https://{PUBLIC_HOST}")


@pytest.fixture
def chat():
    with inbox() as server:
        server.url = f"ntfy://127.0.0.1:{server.port}/secret-topic?mode=private"
        yield server


@pytest.fixture
def push(tls, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", tls.path)
    with inbox(tls) as server:
        yield server


@pytest.fixture(scope="session")
def proxied(tls, tmp_path_factory):
    """A real server with a TLS proxy in front of it."""
    with serving(Proxy, tls, headers={}) as proxy:
        public = f"https://{PUBLIC_HOST}:{proxy.port}"
        env = {"TRIDENT_PUBLIC_URL": public, "REQUESTS_CA_BUNDLE": tls.path}
        with Instance(tmp_path_factory.mktemp("proxied"), env) as instance:
            instance.public, instance.proxy, proxy.target = public, proxy, instance.port
            yield instance


@pytest.fixture(scope="module")
def browser():
    """One that takes the proxy's own certificate."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--ignore-certificate-errors"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
