"""The port on which `myna run` tells a supervisor and Prometheus how it is."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from adapters.base import Core
from bot.app import Myna
from bot.errors import UserError
from bot.serving.health import healthz
from bot.serving.metrics import exposition


@asynccontextmanager
async def monitored(app: Myna, core: Core) -> AsyncIterator[None]:
    host, port = app.settings.monitoring.host, app.settings.monitoring.port
    if not port:
        yield
        return

    async def health(_: web.Request) -> web.Response:
        text, status = await asyncio.to_thread(healthz, app.kb, app.platforms)
        return web.Response(text=text, status=status)

    async def metrics(_: web.Request) -> web.Response:
        body = await asyncio.to_thread(exposition, app, core)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    site = web.Application()
    site.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host}:{port} ({error.strerror}). Change host or port under [monitoring]."
            ) from None
        yield
    finally:
        await runner.cleanup()
