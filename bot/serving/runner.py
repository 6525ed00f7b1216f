"""Serving the platforms, or the terminal, until told to stop."""

import asyncio
import contextlib
import logging
import os
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any

from adapters.base import Adapter, SetupError
from adapters.registry import PLATFORMS
from bot.app import Myna
from bot.errors import UserError
from bot.serving.cluster import sole_server
from bot.serving.dispatcher import Dispatcher
from bot.serving.monitoring import monitored
from bot.serving.queues import MemoryQueue, StoredQueue
from bot.serving.scheduler import Scheduler, every
from bot.settings import Settings

log = logging.getLogger(__name__)

# A service manager usually waits ten seconds after SIGTERM.
FINISHING_SECONDS = 5
_LAST_SECOND = 8.5

_LONGEST_PAUSE = 300
"""A platform may reset the token of a bot that connects too often: Discord's terms allow 1,000 times a day."""


def adapters_for(settings: Settings) -> list[Adapter]:
    """One for each platform that has a token. The others' libraries are not even imported."""
    return [PLATFORMS[name].adapter(table) for name, table in settings.platforms.items() if table.token]


async def serve(app: Myna, adapters: Sequence[Adapter], stop: asyncio.Event) -> None:
    """Raises UserError once no platform is left that could work."""
    app.platforms.expected = tuple(adapter.platform for adapter in adapters)
    dispatcher = Dispatcher(app, StoredQueue(app.db))
    async with monitored(app, dispatcher):
        platforms = asyncio.gather(*(_supervise(app, adapter, dispatcher) for adapter in adapters))
        background = asyncio.gather(Scheduler(app).run(), every(1, dispatcher.resume))
        cluster, stopping = asyncio.create_task(dispatcher.cluster.run()), asyncio.create_task(stop.wait())
        ends: list[asyncio.Future[Any]] = [platforms, stopping]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await _cancel(platforms, background, stopping)
            await dispatcher.stop(FINISHING_SECONDS)
            await _cancel(cluster)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await asyncio.gather(*(adapter.close() for adapter in adapters), return_exceptions=True)
            app.platforms.close()
            app.tasks.close()
    if not stop.is_set():
        raise UserError("No platform is left to serve. Mend the above, and start again.")


async def serve_until_signalled(app: Myna, adapters: Sequence[Adapter]) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def signalled(*_: object) -> None:
        # A thread may be waiting for a locked database. What is not committed by then stays in the queue.
        deadline = threading.Timer(_LAST_SECOND, os._exit, [0])
        deadline.daemon = True
        deadline.start()
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signalled)
    with sole_server(app.db, (adapter.platform for adapter in adapters)):
        await serve(app, adapters, stop)


async def chat(app: Myna, terminal: Adapter) -> None:
    await terminal.open(Dispatcher(app, MemoryQueue()))
    app.platforms.connect(terminal)
    background = asyncio.ensure_future(Scheduler(app).run())
    try:
        await terminal.listen()
    finally:
        await _cancel(background)
        await terminal.close()


async def _supervise(app: Myna, adapter: Adapter, dispatcher: Dispatcher) -> None:
    """Keeps one platform going, whatever becomes of the others. Returns if only its operator can mend it."""
    name, pause = adapter.platform.title(), 1
    while True:
        started = time.monotonic()
        try:
            await adapter.open(dispatcher)
            app.platforms.connect(adapter)
            log.info("Serving %s as %s.", name, adapter.status.username)
            if not app.settings.platforms[adapter.platform].admins:
                log.info(
                    "%s has no admin yet. Send the bot /id, and put the number in [%s] admins.", name, adapter.platform
                )
            await adapter.listen()
        except SetupError as error:
            log.error("%s", error)
            app.platforms.disconnect(adapter)
            return
        except Exception:
            pause = 1 if time.monotonic() - started > _LONGEST_PAUSE else pause
            log.exception("%s failed, and starts again in %s s.", name, pause)
        app.platforms.disconnect(adapter)
        with contextlib.suppress(Exception):
            await adapter.close()
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


async def _cancel(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
