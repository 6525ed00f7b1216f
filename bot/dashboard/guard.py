"""What every request must pass, and the headers that every response carries."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.settings import DashboardSettings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_WRONG_HOST = "The dashboard does not answer under this name. Set public_url under [dashboard] to its address."
_OTHER_SITE = "Another site sent this form."


class Guard:
    def __init__(self, app: ASGIApp, settings: DashboardSettings) -> None:
        self._app = app
        self._names = {"localhost", settings.host.lower(), urlsplit(settings.public_url).hostname} - {None}
        self._local = settings.host in ("localhost", "127.0.0.1", "::1")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        headers, responder = Headers(scope=scope), self._app
        if not self._is_ours(headers.get("host", "")):
            responder = PlainTextResponse(_WRONG_HOST, 400)
        elif scope["method"] == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            responder = PlainTextResponse(_OTHER_SITE, 403)
        await responder(scope, receive, send_with_headers)

    def _is_ours(self, host: str) -> bool:
        """Anyone can point a name of theirs at this machine. They cannot do so with an address in numbers."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or not self._local
        except ValueError:
            return False
