"""Handing a person to a vendor's own sign-in. The CLI writes it into a folder, which Trident never reads."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trident.agents.output import json_object
from trident.agents.text import storable

# What a sign-in needs of the person's environment: the terminal, a browser and the network. No key is among them.
PASSED_ON = (
    *("PATH", "TERM", "LANG", "USER", "BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP", "WSL_DISTRO_NAME", "WSL_INTEROP"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)


class SignInError(Exception):
    pass


@dataclass(frozen=True)
class Subscription:
    hosts: tuple[str, ...]
    # The variable that tells the CLI where the sign-in is.
    variable: str
    login: tuple[str, ...]
    # Added to `login` when the browser is on another machine.
    remote: tuple[str, ...]
    status: tuple[str, ...]
    # From what `status` printed. Empty unless it is a subscription's.
    account: Callable[[str], str]


def _claude_account(said: str) -> str:
    status = json_object(said[said.find("{") : said.rfind("}") + 1]) or {}
    if (status.get("loggedIn"), status.get("authMethod")) != (True, "claude.ai"):
        return ""
    plan = f"Claude {str(status.get('subscriptionType') or '').capitalize()}".strip()
    return f"{status['email']} ({plan})" if status.get("email") else plan


def _codex_account(said: str) -> str:
    return "ChatGPT" if "Logged in using ChatGPT" in said else ""


SUBSCRIPTIONS = {
    "claude": Subscription(
        hosts=("api.anthropic.com:443", "platform.claude.com:443"),
        variable="CLAUDE_SECURESTORAGE_CONFIG_DIR",
        login=("auth", "login", "--claudeai"),
        remote=(),
        status=("auth", "status"),
        account=_claude_account,
    ),
    "codex": Subscription(
        hosts=("chatgpt.com:443", "auth.openai.com:443"),
        variable="CODEX_HOME",
        login=("login",),
        remote=("--device-auth",),
        status=("login", "status"),
        account=_codex_account,
    ),
}


def sign_in(kind: str, executable: str, folder: Path, *, remote: bool) -> str:
    """Runs on this terminal, and returns the account. The CLI is outside a room, so no room may have seen `folder`."""
    vendor = SUBSCRIPTIONS[kind]
    login = [executable, *vendor.login, *(vendor.remote if remote else ())]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        env |= {"HOME": home, vendor.variable: str(folder), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        try:
            if subprocess.run(login, env=env, cwd=home).returncode != 0:
                raise SignInError("The sign-in was not completed.")
            status = subprocess.run(
                [executable, *vendor.status],
                env=env,
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=60,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SignInError(f"{executable} does not run: {error}. Run `trident agent install {kind}`.") from error
    if not (account := vendor.account(status.stdout + status.stderr)):
        raise SignInError("The CLI reports no subscription sign-in.")
    return storable(account[:300])
