"""python-telegram-bot's `Bot` on an aiohttp transport, and what its errors mean."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, cast

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, Conflict, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.request import BaseRequest, RequestData

from adapters import network
from adapters.base import SetupError
from adapters.network import Json, Transient
from adapters.settings import TelegramSettings

# Until told to give durations as timedeltas, the library warns at each 429.
os.environ["PTB_TIMEDELTA"] = "1"

UPDATES = ("message", "callback_query", "my_chat_member")
"""Always named: left out, whatever the token's last user asked for stays in force."""
LONG_POLL = 20
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Transport(BaseRequest):
    """Several times cheaper than the library's httpx one. It alone holds the token, so the library cannot log it."""

    def __init__(self, settings: TelegramSettings) -> None:
        self._token = settings.token.get_secret_value()
        self._root = f"{settings.api_url.rstrip('/')}/bot{self._token}"
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=network.proxy_for(settings.api_url),
        )

    @property
    def read_timeout(self) -> float:
        return network.TIMEOUT

    async def initialize(self) -> None:
        pass

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self, url: str, method: str, request_data: RequestData | None = None, *_: Any, **__: Any
    ) -> tuple[int, bytes]:
        endpoint = url.rpartition("/")[2]
        form = request_data.url_encoded_parameters().encode() if request_data else b""
        timeout = aiohttp.ClientTimeout(self.read_timeout + (LONG_POLL if endpoint == "getUpdates" else 0))
        try:
            async with self._session.post(f"{self._root}/{endpoint}", data=form, headers=_FORM, timeout=timeout) as got:
                body = await got.read()
        except (aiohttp.ClientError, OSError) as error:
            raise NetworkError(network.describe(error)) from None
        # A proxy's error page may quote the address.
        if got.status >= 500 or not body.lstrip().startswith(b"{"):
            raise NetworkError(f"the server answered with an error page (HTTP {got.status})")
        return got.status, body if got.ok else body.replace(self._token.encode(), b"[hidden]")


class Client(Bot):
    def __init__(self, settings: TelegramSettings) -> None:
        transport = Transport(settings)
        super().__init__("hidden", request=transport, get_updates_request=transport)

    async def poll(self, offset: int | None, *, wait: bool) -> list[Json]:
        """Updates as they came. `get_updates` would fail a whole batch, for ever, over one that it cannot read."""
        wanted = {"offset": offset, "timeout": LONG_POLL if wait else 0, "allowed_updates": UPDATES}
        return cast(list[Json], await self._post("getUpdates", wanted))

    async def write(self, method: str, fields: Json) -> None:
        """Sends or edits a message. Going through the library's objects would cost more than the request does."""
        await self._post(method, fields)


@contextmanager
def sorting_errors() -> Iterator[None]:
    """Raises `Transient` or `SetupError` where one fits. A `TelegramError` that gets out is a refusal."""
    try:
        yield
    except RetryAfter as error:
        raise Transient("too many requests", cast(timedelta, error.retry_after).total_seconds()) from None
    except InvalidToken:
        raise SetupError(
            "Telegram rejected the token. Get it from @BotFather (/mybots, API Token) and set token under [telegram]."
        ) from None
    except Conflict:
        raise Transient("another program is receiving this bot's messages; stop it, or use another token") from None
    except TelegramError as error:
        if isinstance(error, NetworkError) and not isinstance(error, BadRequest):
            raise Transient(error.message) from None
        raise
