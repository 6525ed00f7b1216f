"""Discord's HTTP API through discord.py, which follows its rate-limit buckets, and what its errors mean."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
import discord
from discord.http import HTTPClient, Route
from discord.webhook.async_ import async_context

from adapters import network
from adapters.base import SetupError
from adapters.network import Json, Transient
from adapters.settings import DiscordSettings

BAD_TOKEN = (
    "Discord rejected the token. In the developer portal, open your application, then Bot, press Reset Token, "
    "and set token under [discord]."
)


@dataclass(frozen=True)
class Account:
    user: str
    username: str
    application: str
    reads_content: bool
    """The Message Content intent is switched on in the developer portal."""


class _Http(HTTPClient):
    _sweep_at = 0

    def _try_clear_expired_ratelimits(self) -> None:
        """The library keeps each channel's bucket for five minutes, and looks through all of them for each new one."""
        if len(self._buckets) >= self._sweep_at:
            self._buckets = {
                key: bucket
                for key, bucket in self._buckets.items()
                if bucket.outgoing or bucket._pending_requests or not (bucket.is_expired() or bucket.is_inactive())
            }
            self._sweep_at = 2 * len(self._buckets) + 256


class Rest:
    """Requests go by route, not through the library's objects: a stored event is answered after those are gone."""

    def __init__(self, settings: DiscordSettings) -> None:
        Route.BASE = settings.api_url.rstrip("/")
        self._token = settings.token.get_secret_value()
        self._timeout = aiohttp.ClientTimeout(network.TIMEOUT)
        proxy = network.proxy_for(settings.api_url)
        self.http = _Http(asyncio.get_running_loop(), proxy=proxy)
        self._webhooks = async_context.get()
        self._session = aiohttp.ClientSession(timeout=self._timeout, proxy=proxy)

    async def sign_in(self) -> Account:
        # Each attempt opens a session, and closing one closes its connector.
        await self.http.close()
        self.http.connector = discord.utils.MISSING
        try:
            with sorting_errors():
                async with asyncio.timeout(network.TIMEOUT):
                    me = await self.http.static_login(self._token)
        except discord.HTTPException as error:
            raise Transient(f"the server answered HTTP {error.status}") from None
        application: Json = {}
        with suppress(Transient, discord.HTTPException), sorting_errors():
            async with asyncio.timeout(network.TIMEOUT / 2):
                application = dict(await self.http.application_info())
        flags = discord.ApplicationFlags._from_value(application.get("flags") or 0)
        reads_content = flags.gateway_message_content or flags.gateway_message_content_limited
        # Only very old applications have an id that is not their bot's.
        return Account(str(me["id"]), me["username"], str(application.get("id", me["id"])), reads_content)

    async def call(self, route: Route, body: object = None) -> Any:
        options: Json = {} if body is None else {"json": body}
        try:
            with sorting_errors():
                return await self.http.request(route, timeout=self._timeout, **options)
        except discord.HTTPException as error:
            if error.status == 401:
                raise SetupError(BAD_TOKEN) from None
            raise

    async def call_with_token(self, route: Route, body: Json | None = None) -> None:
        """For an interaction. Its requests count against none of the bot's limits, and its token stays out of logs."""
        with sorting_errors():
            await self._webhooks.request(route, self._session, payload=body)

    async def close(self) -> None:
        await self.http.close()
        await self._session.close()


@contextmanager
def sorting_errors() -> Iterator[None]:
    """Raises `Transient` or `SetupError` where one fits. An `HTTPException` that gets out is a refusal."""
    try:
        yield
    except discord.LoginFailure:
        raise SetupError(BAD_TOKEN) from None
    except discord.HTTPException as error:
        if error.status == 429:
            raise Transient("too many requests", float(error.response.headers.get("Retry-After", 1))) from None
        if error.status >= 500:
            raise Transient(f"the server answered HTTP {error.status}") from None
        raise
    except (aiohttp.ClientError, OSError) as error:
        raise Transient(network.describe(error)) from None
