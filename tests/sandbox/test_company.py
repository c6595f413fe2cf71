"""A private package index, behind a company's proxy and under its own certificate authority."""

import base64
import io
import os
import socket
import ssl
import subprocess
import sys
import threading
import zipfile

import pytest

from tests.sandbox.conftest import TICKET
from trident.sandbox import routes
from trident.sandbox.gateway import Grant, Model, serving
from trident.sandbox.room import MODEL_URL

LOGIN = "Basic " + base64.b64encode(b"ci:index-password").decode()


def wheel():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("inhouse.py", "print('in-house')")
        archive.writestr("inhouse-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: inhouse\nVersion: 1\n")
        archive.writestr("inhouse-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("inhouse-1.dist-info/RECORD", "")
    return content.getvalue()


def index(request):
    if not request.path.startswith(("/simple", "/files")):
        request.reply(
            b'{"name": "inhouse", "versions": {"1.0.0": {"version": "1.0.0"}}, "dist-tags": {"latest": "1.0.0"}}'
        )
    elif request.headers["Authorization"] != LOGIN:
        request.reply(status=401)
    elif request.path.startswith("/simple"):
        request.reply(b'<a href="/files/inhouse-1-py3-none-any.whl">inhouse</a>', Content_Type="text/html")
    else:
        request.reply(wheel())


def copy(source, sink):
    try:
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        pass


@pytest.fixture
def company(web, tmp_path, monkeypatch):
    """Its proxy, which alone can find packages.test. The authority's certificate is in ca.der."""
    key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for line in (
        f"{key} -keyout ca.key -out ca.pem -subj /CN=company -addext keyUsage=keyCertSign",
        f"{key} -keyout key -out cert -subj /CN=packages -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:packages.test -addext basicConstraints=CA:FALSE",
        "openssl x509 -in ca.pem -outform DER -out ca.der",
    ):
        subprocess.run(line.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    server = web(index, tls=tls)

    def tunnel(request):
        request.begin()
        request.close_connection = True
        with socket.create_connection(server.server_address) as remote:
            threading.Thread(target=copy, args=(remote, request.connection), daemon=True).start()
            copy(request.connection, remote)

    def unknown(name):
        raise socket.gaierror(name)

    proxy = web(tunnel)
    proxy.behind = server
    monkeypatch.setattr(routes, "resolve", unknown)
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    return proxy


def fetch(rooms, script, **more):
    process = rooms.new()
    with serving(
        rooms.gateway, {TICKET: Grant(process.journal, public=True, model=Model("https://packages.test", {}))}.get
    ):
        return rooms.run(script, process=process, **more)


def test_one_setting_makes_the_room_and_the_model_route_trust_the_authority(rooms, company, tmp_path, monkeypatch):
    get = "python3 -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])'"
    script = f"for url in https://packages.test/ {MODEL_URL}/v1; do {get} $url; echo $?; done"
    assert fetch(rooms, script).output().stdout.split() == ["1", "1"]

    monkeypatch.setenv("TRIDENT_CA_FILE", str(tmp_path / "ca.der"))
    assert fetch(rooms, script).output().stdout.split() == ["0", "0"]

    monkeypatch.setenv("TRIDENT_CA_FILE", str(tmp_path / "key"))
    assert "holds no certificate" in rooms.sandbox.problem()


OWN_CONNECTIONS = """
from trident.boot import boot
boot(migrate=False)
import httpx
from trident.github.models import Connection
from trident.github.transport import Transport
from trident.vcs.git import git
httpx.get("https://packages.test/log")
Transport(Connection(api_url="https://packages.test/api")).send("GET", "/user", "token")
git("ls-remote", "https://packages.test/repository", env={}, allow=(0, 128))
"""


@pytest.mark.long
def test_tridents_own_git_and_github_connections_trust_the_authority(company, tmp_path):
    env = os.environ | {"TRIDENT_HOME": str(tmp_path / "home"), "TRIDENT_CA_FILE": str(tmp_path / "ca.der")}
    env |= {"DJANGO_SETTINGS_MODULE": "trident.settings", "https_proxy": company.url}
    subprocess.run([sys.executable, "-c", OWN_CONNECTIONS], env=env, check=True)
    assert {path.split("/")[1] for _, path, _, _ in company.behind.seen} == {"log", "api", "repository"}


@pytest.mark.long
@pytest.mark.parametrize("make_rooms", ["bubblewrap"], indirect=True)
def test_pip_and_npm_use_the_private_source(rooms, company, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIDENT_CA_FILE", str(tmp_path / "ca.pem"))
    (rooms.home / ".netrc").write_text("machine packages.test login ci password index-password\n")
    script = """
        python3 -m venv env && env/bin/pip -q install --disable-pip-version-check inhouse && env/bin/python -m inhouse
        npm view --no-update-notifier inhouse version
    """
    env = {"PIP_INDEX_URL": "https://packages.test/simple", "PIP_EXTRA_INDEX_URL": ""}
    env |= dict.fromkeys(("NPM_CONFIG_REGISTRY", "npm_config_registry"), "https://packages.test")

    output = fetch(rooms, script, env=env).output()

    assert output.stdout.split() == ["in-house", "1.0.0"], output.stderr
    assert {path for _, path, _, _ in company.seen} == {"packages.test:443"}
