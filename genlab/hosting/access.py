"""Whether the app is one person's or shared, and whether a request is that person's."""

import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

# Proxies and tunnels add these, and a browser does not.
FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "x-original-", "via", "cf-", "tailscale-")


def is_shared(address: str | None, secret: object = None) -> bool:
    """Whether visitors get private workspaces, given the address that the server listens on."""
    setting = os.environ.get("GENLAB_SHARED", "").strip().lower()
    return secret is True or setting not in ("", "0", "false", "no") or not _is_loopback(address)


def is_local_request(headers: Mapping[str, str]) -> bool:
    """Whether it came straight from a page that is open on this machine.

    Another name for the machine means a proxy, or a web page that is after the owner's runs. A
    tunnel may rewrite that name to localhost, but it still says whose request it forwards.
    """
    if any(name.lower().startswith(FORWARDING) for name in headers):
        return False
    return _is_loopback(urlsplit(f"//{headers.get('Host', 'localhost')}").hostname)


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
