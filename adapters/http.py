"""HTTP connections to a platform, through the proxy that the environment names."""

import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError, ProxyType
from yarl import URL

from adapters import network
from adapters.base import SetupError

_PROXY_ERRORS = (ProxyConnectionError, ProxyError, ProxyTimeoutError)
ERRORS = (aiohttp.ClientError, OSError, EOFError, *_PROXY_ERRORS)
"""What a request raises when it gets no answer. A proxy that hangs up gives `EOFError`."""
_PROXY_TYPES = (
    dict.fromkeys(("http", "https"), ProxyType.HTTP)
    | dict.fromkeys(("socks", "socks5", "socks5h"), ProxyType.SOCKS5)
    | dict.fromkeys(("socks4", "socks4a"), ProxyType.SOCKS4)
)


def connector(url: str) -> aiohttp.BaseConnector:
    """For requests to this server. aiohttp could look for a proxy too, but for every request, and not for SOCKS."""
    if not (named := _proxy_for(url)):
        return aiohttp.TCPConnector(limit=0)
    try:
        proxy = URL(named if "://" in named else f"http://{named}")
        kind = _PROXY_TYPES[proxy.scheme]
    except (ValueError, KeyError):
        proxy = URL()
    if not proxy.host:  # The message leaves the address out, since it may hold a password.
        raise SetupError("The proxy in HTTPS_PROXY or ALL_PROXY must look like http://host:3128 or socks5://host:1080.")
    tls = ssl.create_default_context() if proxy.scheme == "https" else None
    # Where a platform is blocked, so is its name, and only the proxy can look it up.
    remote_names = proxy.scheme != "socks4"
    return ProxyConnector(
        proxy.host, proxy.port or 1080, kind, proxy.user, proxy.password, rdns=remote_names, proxy_ssl=tls, limit=0
    )


def _proxy_for(url: str) -> str | None:
    """A server without HTTPS is the operator's own, and a proxy could read the token on its way there."""
    address, proxies = urlsplit(url), getproxies()
    if address.scheme != "https" or proxy_bypass(address.netloc):
        return None
    return (proxies.get("https") or proxies.get("all") or "").strip()


def describe(error: Exception) -> str:
    """Why a request failed, without its address, which may hold a token."""
    if isinstance(error, _PROXY_ERRORS):
        return f"no connection through the proxy ({error})"
    if isinstance(error, TimeoutError):
        return "no answer in time"
    return f"no connection ({getattr(error, 'strerror', None) or type(error).__name__})"


def advice(platform: str, url: str) -> str:
    """What to check when a platform cannot be reached."""
    if _proxy_for(url):
        return "Check the proxy that HTTPS_PROXY or ALL_PROXY names."
    return f"Check the network, and api_url under [{platform}]."


async def download(url: str, limit: int) -> bytes | None:
    """None if there are more than `limit` bytes, or they cannot be had."""
    body = bytearray()
    try:
        async with (
            aiohttp.ClientSession(connector=connector(url), raise_for_status=True) as session,
            session.get(url, timeout=aiohttp.ClientTimeout(network.TIMEOUT)) as response,
        ):
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limit:
                    return None
    except ERRORS:
        return None
    return bytes(body)
