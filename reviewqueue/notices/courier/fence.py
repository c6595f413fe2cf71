"""Keeps this process out of the server's own network.

It judges each connection as it is made, so neither a redirect nor a name that changes its answer gets by.
"""

import os
import sys
from ipaddress import ip_address
from typing import Any

from trident.sandbox.addresses import is_private


class Fence:
    def __init__(self, own_addresses: list[str]) -> None:
        self._own = [ip_address(address) for address in own_addresses]
        self.was_hit = False

    def raise_up(self) -> None:
        """For the rest of the process's life."""
        os.environ["no_proxy"] = "*"  # A proxy would connect where the fence cannot see.
        sys.addaudithook(self._judge)

    def _judge(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto") and not self._is_public(arguments[1]):
            self.was_hit = True
            raise PermissionError("This address is private.")

    def _is_public(self, target: Any) -> bool:
        try:
            return not is_private(ip_address(target[0].partition("%")[0]), self._own)
        except ValueError:  # A path, or a name that would be resolved only after this.
            return False
