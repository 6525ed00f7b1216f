"""python-telegram-bot's `Bot` on an aiohttp transport, and what its errors mean. Only its public calls are used."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, cast

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.request import BaseRequest, RequestData
from yarl import URL

from adapters import http, network
from adapters.base import TokenRejected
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
            connector=http.connector(settings.api_url), cookie_jar=aiohttp.DummyCookieJar()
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
        seconds = self.read_timeout + (LONG_POLL if endpoint == "getUpdates" else 0)
        content: Json
        if request_data and request_data.contains_files:
            seconds, content = network.UPLOAD_TIMEOUT, {"data": _multipart(request_data)}
        else:
            # yarl encodes a form several times faster than `url_encoded_parameters` does.
            form = URL.build(query=request_data.json_parameters if request_data else None).raw_query_string
            content = {"data": form.encode(), "headers": _FORM}
        try:
            timeout = aiohttp.ClientTimeout(seconds)
            async with self._session.post(f"{self._root}/{endpoint}", timeout=timeout, **content) as got:
                body = await got.read()
        except http.ERRORS as error:
            raise NetworkError(http.describe(error)) from None
        if got.status == 413:
            raise BadRequest("the file is too large")
        # A proxy's error page may quote the address.
        if got.status >= 500 or not body.lstrip().startswith(b"{"):
            raise NetworkError(f"the server answered with an error page (HTTP {got.status})")
        return got.status, body if got.ok else body.replace(self._token.encode(), b"[hidden]")


def _multipart(request: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, media_type) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=media_type)
    return form


def connect(settings: TelegramSettings) -> Bot:
    """Polls and replies go through `do_api_request`, which leaves the result as JSON.

    `get_updates` would fail a whole batch, for ever, over one update that it cannot read, and building the object that
    `send_message` returns costs about as much as the request.
    """
    warnings.filterwarnings("ignore", r"Please use 'Bot\.\w+' instead of 'Bot\.do_api_request")
    transport = Transport(settings)
    return Bot("hidden", request=transport, get_updates_request=transport)


@contextmanager
def sorting_errors() -> Iterator[None]:
    """Raises `Transient` or `SetupError` where one fits. A `TelegramError` that gets out is a refusal."""
    try:
        yield
    except RetryAfter as error:
        raise Transient("too many requests", cast(timedelta, error.retry_after).total_seconds()) from None
    except InvalidToken:
        raise TokenRejected(
            "Telegram rejected the token. Get it from @BotFather (/mybots, API Token) and set token under [telegram]."
        ) from None
    except TelegramError as error:
        if isinstance(error, NetworkError) and not isinstance(error, BadRequest):
            raise Transient(error.message) from None
        raise
