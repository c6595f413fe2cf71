"""An OpenID Connect issuer on loopback. It insists on the client's secret, the callback and PKCE."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt

from tests.support.github.oauth import CLIENT


class Issuer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.provider = {"kind": "openid_connect", "label": "Acme ID", "url": self.url, **CLIENT}
        # `claims` are put in the ID token and `metadata` in the discovery document, over the right ones.
        self.asked, self.claims, self.metadata = {}, {}, {}
        # The one way in which the client is registered to send its secret.
        self.method = "client_secret_basic"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, url = self.server, urlsplit(self.path)
        if url.path == "/authorization":
            code, asked = secrets.token_hex(10), dict(parse_qsl(url.query))
            issuer.asked[code] = {"login": "someone"} | asked
            self.reply(
                302, {}, Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif url.path == "/userinfo":
            login = self.headers["Authorization"].removeprefix("Bearer ")
            said = {"preferred_username": login, "email": f"{login}@example.com", "email_verified": True}
            self.reply(200, {"sub": f"id-of-{login}", **said})
        else:
            endpoints = {f"{name}_endpoint": f"{issuer.url}/{name}" for name in ("authorization", "token", "userinfo")}
            self.reply(200, {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys", **endpoints, **issuer.metadata})

    def do_POST(self):
        issuer, sent = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.credentials(sent) != {issuer.method: (CLIENT["client_id"], CLIENT["secret"])}:
            return self.reply(401, {"error": "invalid_client"})
        asked = issuer.asked.pop(sent["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        if (sent["redirect_uri"], proof) != (asked.get("redirect_uri"), asked.get("code_challenge")):
            return self.reply(400, {"error": "invalid_grant"})
        claims = {"iss": issuer.url, "aud": CLIENT["client_id"], "sub": f"id-of-{asked['login']}"}
        id_token = jwt.encode(
            claims | {"exp": int(time.time()) + 300} | issuer.claims, jwt.Key.load(secrets.token_hex(32), "HS256")
        )
        return self.reply(200, {"access_token": asked["login"], "token_type": "Bearer", "id_token": id_token})

    def credentials(self, sent):
        found = {"client_secret_post": (sent["client_id"], sent["client_secret"])} if "client_secret" in sent else {}
        if header := self.headers["Authorization"]:
            parts = base64.b64decode(header.removeprefix("Basic ")).decode().split(":")
            found["client_secret_basic"] = tuple(map(unquote_plus, parts))
        return found

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
