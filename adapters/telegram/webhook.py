"""The server that Telegram posts updates to."""

import hmac
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from aiohttp import web

from adapters.base import SetupError
from adapters.network import Json, Transient
from adapters.settings import TelegramSettings

log = logging.getLogger(__name__)


@asynccontextmanager
async def serving(
    settings: TelegramSettings, commit: Callable[[Sequence[Json]], Awaitable[None]]
) -> AsyncIterator[None]:
    """Takes updates on any path, as a proxy in front may keep or drop the one in `webhook_url`."""
    secret = settings.webhook_secret.get_secret_value().encode()

    async def take(request: web.Request) -> web.Response:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(given.encode(errors="replace"), secret):
            return web.Response(status=403)
        try:
            update = await request.json()
        except (ValueError, RecursionError):
            return web.Response(status=400)
        try:
            await commit([update])
        except Transient as error:
            log.warning("Telegram: %s. It will post the message again.", error)
            return web.Response(status=503)
        return web.Response()

    app = web.Application()
    app.router.add_post("/{path:.*}", take)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.webhook_host, settings.webhook_port).start()
        except OSError as error:
            raise SetupError(
                f"Cannot listen on {settings.webhook_host}:{settings.webhook_port} ({error.strerror}). "
                "Change webhook_host or webhook_port under [telegram]."
            ) from None
        yield
    finally:
        await runner.cleanup()
