"""The hosts that the operator's own settings name."""

import os
from functools import cache

from trident.sandbox.mirrors import Mirrors
from trident.sandbox.routes import Routes


@cache
def mirror_hosts() -> frozenset[str]:
    return frozenset(map(str, Mirrors.configured(os.environ).endpoints()))


@cache
def private_hosts() -> frozenset[str]:
    """Other than package mirrors. The gateway refuses every other private address anyway."""
    return frozenset(map(str, Routes().private)) - mirror_hosts()
