"""Hosts and ports, and which addresses are private. Nothing here touches the network."""

import re
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

# The documentation and benchmarking ranges are left out: transparent proxies hand them out for public names.
PRIVATE = [
    ip_network(network)
    for network in (
        *("0.0.0.0/8", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
        *("100.64.0.0/10", "224.0.0.0/4", "255.255.255.255/32"),
        *("fe80::/10", "fec0::/10", "fc00::/7", "ff00::/8", "64:ff9b:1::/48"),
    )
]
# These end in an IPv4 address: mapped, compatible (which takes in :: and ::1) and NAT64.
CARRY_IPV4 = [ip_network(network) for network in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


class Endpoint(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Endpoint":
        """Read "host:port", or raise ValueError."""
        if urlsplit(f"//{text}").netloc != text or "@" in text:
            raise ValueError(f"{text!r} is not host:port.")
        return cls.of_url(f"//{text}")

    @classmethod
    def of_url(cls, url: str) -> "Endpoint":
        parts = urlsplit(url)
        host = (parts.hostname or "").removesuffix(".")
        port = {"http": 80, "https": 443}.get(parts.scheme) if parts.port is None else parts.port
        if port and ":" in host and "%" not in host:
            return cls(str(IPv6Address(host)), port)
        if port and len(host) <= 253 and NAME.fullmatch(host):
            return cls(host, port)
        raise ValueError("A host and a port are needed.")

    @property
    def loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host.rpartition(".")[2] == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def endpoints(texts: Collection[str]) -> set[Endpoint]:
    """An entry that is not host:port matches nothing."""
    found = set()
    for text in texts:
        with suppress(ValueError):
            found.add(Endpoint.parse(text))
    return found


def is_private(address: Address, own: Collection[Address] = ()) -> bool:
    if address in own or any(address in network for network in PRIVATE):
        return True
    if any(address in network for network in CARRY_IPV4):
        return is_private(IPv4Address(address.packed[-4:]), own)
    return isinstance(address, IPv6Address) and address.sixtofour is not None and is_private(address.sixtofour, own)
