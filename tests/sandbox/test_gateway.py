"""The gateway, spoken to as the relay speaks to it."""

import gzip
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, chdir, closing
from http.client import HTTPConnection, IncompleteRead
from ipaddress import ip_address

import pytest

from tests.sandbox.conftest import TICKET
from trident.sandbox import gateway as gateway_module
from trident.sandbox import journal, routes
from trident.sandbox.gateway import Grant, Model, serving
from trident.sandbox.journal import Hosts
from trident.sandbox.masking import Mask
from trident.sandbox.room import SOCKET_NAME

KEY = "sk-real/key-0123456789"


class Client:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack

    def connect(self, ticket=TICKET):
        http = self.stack.enter_context(closing(HTTPConnection("gateway")))
        http.sock = socket.socket(socket.AF_UNIX)
        http.sock.settimeout(60)
        with chdir(self.folder):
            http.sock.connect(SOCKET_NAME)
        http.sock.sendall(f"{ticket}\n".encode())
        return http

    def ask(self, method, target, ticket=TICKET, **more):
        http = self.connect(ticket)
        http.request(method, target, **more)
        return http.getresponse()

    def tunnel(self, host):
        """Send a request straight behind CONNECT, and return everything that comes back."""
        link = self.connect().sock
        link.sendall(f"CONNECT {host} HTTP/1.1\r\nHost: x\r\n\r\nGET /inside HTTP/1.0\r\n\r\n".encode())
        link.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: link.recv(4096), b"")).decode()

    def hosts(self):
        return journal.hosts(self.folder / "journal")


@pytest.fixture
def gateway(tmp_path):
    folder = tmp_path / ("long" * 40)
    with ExitStack() as stack:

        def start(hosts=(), public=False, model=None):
            grant = Grant(folder / "journal", frozenset(hosts), public, model)
            stack.enter_context(serving(folder, {TICKET: grant}.get))
            return Client(folder, stack)

        yield start


@pytest.fixture
def names(monkeypatch):
    """Stand in for DNS. 127.0.0.1 plays a public address, and the rest of loopback stays private."""
    table, asked = {"public.test": ["127.0.0.1"], "mixed.test": ["127.0.0.1", "127.0.0.2"]}, []

    def resolve(host):
        asked.append(host)
        if host not in table:
            raise socket.gaierror("Name or service not known")
        return [ip_address(address) for address in table[host]]

    monkeypatch.setattr(routes, "resolve", resolve)
    monkeypatch.setattr(routes, "is_private", lambda address, own: str(address) != "127.0.0.1")
    return asked


def model(server, paths=("/v1/messages",)):
    return Model(f"{server.url}/base/", {"Authorization": f"Bearer {KEY}", "anthropic-version": "2023-06-01"}, paths)


def test_the_model_gets_the_real_key_and_none_of_the_rooms_credentials(gateway, web):
    server = web(lambda request: request.reply(b"2023-06-01"))
    http = gateway(model=model(server)).connect()
    own = {"authorization": "Bearer dummy", "X-Api-Key": "dummy", "Cookie": "dummy", "anthropic-beta": "kept"}

    for body in (b"whole", iter([b"in ", b"chunks"])):
        http.request("POST", "/v1/messages/count_tokens?beta=true", body, own)
        assert http.getresponse().read() == b"2023-06-01"

    assert [body for *_, body in server.seen] == [b"whole", b"in chunks"]
    _, path, headers, _ = server.seen[0]
    assert path == "/base/v1/messages/count_tokens?beta=true"
    assert (headers["Authorization"], headers["Host"]) == (f"Bearer {KEY}", server.host)
    assert headers["anthropic-beta"] == "kept"
    assert "dummy" not in str(headers)


def test_the_model_route_serves_only_its_paths(gateway, web):
    server = web()
    client = gateway(model=model(server))
    tails = ("x", "/../keys", "/%2e%2e/keys", "/..;/keys", "\\..\\keys", "//keys", "#/x")

    for path in ("/v1/keys", "/", *(f"/v1/messages{tail}" for tail in tails)):
        assert client.ask("GET", path).status == 403, path
    assert client.ask("TRACE", "/v1/messages").status == 403
    assert client.ask("GET", "/v1/messages", ticket="unknown").status == 403
    assert server.seen == []


@pytest.mark.parametrize("connection", ["keep-alive", "close"])
def test_a_room_without_a_model_reads_its_refusal_even_after_a_large_request(gateway, connection):
    answer = gateway().ask("POST", "/v1/messages", body=bytes(3_000_000), headers={"Connection": connection})

    assert (answer.status, answer.reason) == (403, "Trident's gateway: this attempt may not use a model")


def test_a_key_that_the_model_sends_back_is_masked(gateway, web):
    body = gzip.compress(f"bad key {KEY}".encode())
    server = web(lambda request: request.reply(body, 401, Content_Encoding="gzip", X_Echo=KEY))

    answer = gateway(model=model(server, ())).ask("GET", "/any")

    assert (answer.status, answer.read().decode()) == (401, "bad key " + "*" * len(KEY))
    assert KEY not in str(answer.headers)


def test_a_key_is_masked_wherever_the_stream_is_split():
    text, mask = f"a {KEY} sk-re".encode(), Mask({"x-api-key": KEY}, failure=False)

    for cut in range(len(text)):
        assert b"".join(mask.stream([text[:cut], text[cut:]])) == b"a %s sk-re" % (b"*" * len(KEY))


def test_a_placeholder_key_is_masked_only_in_errors():
    assert Mask({"x-api-key": "test"}, failure=False).apply(b"def test_x") == b"def test_x"
    assert Mask({"x-api-key": "test"}, failure=True).apply(b"bad: test") == b"bad: ****"


def test_a_model_that_cannot_be_asked_is_a_502_without_the_key(gateway, web):
    answer = gateway(model=Model(web().url, {"x-api-key": f"{KEY}\n"})).ask("GET", "/v1/messages")

    assert answer.status == 502
    assert KEY not in answer.reason + answer.read().decode()


def test_events_arrive_one_by_one_and_a_cut_stream_arrives_cut(gateway, web):
    received = threading.Event()

    def stream(request):
        request.begin(Transfer_Encoding="chunked")
        request.chunk(b"data: 1\n\n")
        received.wait(120)
        request.close_connection = True

    answer = gateway(model=model(web(stream))).ask("POST", "/v1/messages")

    assert answer.read(9) == b"data: 1\n\n"
    received.set()
    with pytest.raises(IncompleteRead):
        answer.read()


@pytest.mark.parametrize("public", [True, False])
def test_a_public_or_listed_host_is_reached_at_the_address_that_was_checked(gateway, web, names, public):
    server = web()
    host = f"public.test:{server.server_port}"
    client = gateway(hosts=[] if public else [host.upper()], public=public)

    assert client.tunnel(host).endswith("hello")
    assert client.ask("HEAD", f"http://{host}/").headers["Content-Length"] == "5"
    assert client.ask("POST", f"http://{host}/a%2Fb?c", body=b"sent", headers={"Host": "x"}).read() == b"hello"

    _, path, headers, body = server.seen[-1]
    assert (path, headers["Host"], body) == ("/a%2Fb?c", host, b"sent")
    assert names == ["public.test"] * 3
    assert client.hosts() == Hosts([host], [], [])


def test_a_host_off_the_list_is_refused_by_name_without_a_lookup(gateway, names):
    client = gateway(hosts=["public.test:443"])

    assert "403 Trident's gateway: other.test:443 is not on" in client.tunnel("other.test:443")
    assert "public.test:80 is not on" in client.ask("GET", "http://public.test/").read().decode()
    assert names == []
    assert client.hosts() == Hosts([], ["other.test:443", "public.test:80"], [])


def test_a_name_with_any_private_address_is_refused(gateway, web, names):
    server = web()

    assert "is a private address" in gateway(public=True).tunnel(f"mixed.test:{server.server_port}")
    assert server.seen == []


@pytest.mark.parametrize("spelling", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_even_when_listed(gateway, web, spelling):
    server = web()
    host = f"{spelling}:{server.server_port}"
    client = gateway(hosts=[host], public=True)

    assert "is a private address" in client.tunnel(host)
    assert client.ask("GET", f"http://{host}/").status == 403
    assert server.seen == []


@pytest.mark.parametrize("setting", ["TRIDENT_PRIVATE_HOSTS", "PIP_INDEX_URL"])
def test_a_private_host_needs_both_the_operators_word_and_the_grant(gateway, web, monkeypatch, setting):
    server, other = web(), web()
    monkeypatch.setenv(setting, f"a.test:1, {server.host}" if "PRIVATE" in setting else f"{server.url}/simple")

    assert gateway().ask("GET", server.url).status == 403
    assert gateway(hosts=[server.host]).ask("GET", server.url).status == 200
    assert gateway(public=True).ask("GET", server.url).status == 200
    assert gateway(public=True).ask("GET", other.url).status == 403


def test_a_mistyped_private_host_is_named_at_once(gateway, monkeypatch):
    monkeypatch.setenv("TRIDENT_PRIVATE_HOSTS", "mirror.test")

    with pytest.raises(ValueError, match=r"TRIDENT_PRIVATE_HOSTS has 'mirror\.test'"):
        gateway()


def test_a_host_that_is_down_or_unknown_is_unreachable(gateway, names):
    client = gateway(public=True)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        down = f"public.test:{deaf.getsockname()[1]}"

        assert client.ask("GET", f"http://{down}/").status == 502
    assert "502 Trident's gateway: cannot reach unknown.test:443" in client.tunnel("unknown.test:443")
    assert client.hosts() == Hosts([], [], [down, "unknown.test:443"])


def test_the_operators_proxy_carries_all_but_its_exceptions(gateway, web, names, monkeypatch):
    proxy, server = web(lambda request: request.reply(b"from the proxy")), web()
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://me:p%40ss@{proxy.host}")
    monkeypatch.setenv("NO_PROXY", "public.test")
    client = gateway(public=True, model=Model("http://model.test", {}))

    assert "from the proxy" in client.tunnel("outside.test:443")
    assert client.ask("GET", "http://outside.test/file").read() == b"from the proxy"
    assert client.ask("GET", "/v1/messages").read() == b"from the proxy"
    assert client.ask("GET", f"http://public.test:{server.server_port}/").read() == b"hello"
    assert client.ask("GET", "http://mixed.test/").status == 403
    assert client.ask("GET", "http://intranet/").status == 502

    seen = {path: headers["Proxy-Authorization"] for _, path, headers, _ in proxy.seen if path != "/inside"}
    paths = ("outside.test:443", "http://outside.test/file", "http://model.test/v1/messages")
    assert seen == dict.fromkeys(paths, "Basic bWU6cEBzcw==")


def test_a_socks_proxy_is_named_as_the_cause_on_every_route(gateway, web, names, monkeypatch):
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"socks5://{web().host}")
    client = gateway(public=True, model=Model("http://model.test", {}))

    said = [client.ask("GET", target).reason for target in ("/v1/messages", "http://outside.test/")]
    assert all("proxy must be an http:// URL" in each for each in (*said, client.tunnel("outside.test:443")))


def test_tls_is_verified_against_the_operators_certificates(gateway, web, names, tmp_path, monkeypatch):
    request = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext"
    subprocess.run([*request.split(), "subjectAltName=DNS:localhost,DNS:public.test"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    port = web(tls=tls).server_port
    grant = {"public": True, "model": Model(f"https://localhost:{port}", {})}

    assert "CERTIFICATE_VERIFY_FAILED" in gateway(**grant).ask("GET", "/v1").reason
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    client = gateway(**grant)
    assert client.ask("GET", "/v1").read() == b"hello"
    assert client.ask("GET", f"https://public.test:{port}/").read() == b"hello"


def test_the_journal_is_capped_for_each_outcome(tmp_path):
    for number in range(journal.MAX_HOSTS + 5):
        journal.note(tmp_path / "journal", "refused", f"{number}.test:443")
    journal.note(tmp_path / "journal", "used", "a.test:443")

    hosts = journal.hosts(tmp_path / "journal")
    assert (hosts.used, len(hosts.refused)) == (["a.test:443"], journal.MAX_HOSTS)


def test_nonsense_gets_a_400(gateway):
    client = gateway()
    link = client.connect().sock
    link.sendall(b"\x16\x03\x01 not http\r\n\r\n")

    assert link.recv(4096).startswith(b"HTTP/1.1 400")
    assert client.tunnel("no-port.test").startswith("HTTP/1.1 400")


def test_one_room_cannot_take_every_connection(gateway, monkeypatch):
    monkeypatch.setattr(gateway_module, "MAX_CONNECTIONS_PER_ROOM", 1)
    client = gateway()
    assert client.ask("GET", "/").status == 403

    assert client.connect().sock.recv(1) == b""
    assert client.ask("GET", "/", ticket="another").status == 403
