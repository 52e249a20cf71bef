"""With no key, nobody outside this machine may reach the server."""

from __future__ import annotations

import ipaddress

from vaak.errors import BadInput
from vaak.server.keys import KeyRing
from vaak.settings import Settings


def refuse_if_exposed(host: str, settings: Settings) -> None:
    """`host` is where it listens. In a container, what counts is where the port is published."""
    reached_at = settings.vaak_published_host or host
    if KeyRing(settings).is_required or settings.vaak_behind_gateway or _is_loopback(reached_at):
        return
    raise BadInput(
        f"With no key, anyone who can reach {reached_at or 'this machine'} could use the server. "
        "Set VAAK_API_KEY or VAAK_API_KEY_FILE, or serve on 127.0.0.1 alone. If a gateway of "
        "your own checks every caller, set VAAK_BEHIND_GATEWAY=true.",
        param="API_HOST",
    )


def _is_loopback(host: str) -> bool:
    """No other name is trusted, as it may mean another address tomorrow."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
