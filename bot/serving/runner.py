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
from adapters.settings import PlatformSettings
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

_GLANCE_SECONDS = 0.2
_LONGEST_PAUSE = 300
"""A platform may reset the token of a bot that connects too often: Discord's terms allow 1,000 times a day."""


def adapters_for(settings: Settings) -> list[Adapter]:
    """One for each platform that has a token. The others' libraries are not even imported."""
    return [PLATFORMS[name].adapter(table) for name, table in settings.platforms.items() if table.token]


async def serve(app: Myna, adapters: Sequence[Adapter], stop: asyncio.Event, *, patient: bool = False) -> None:
    """Raises UserError once no platform is left that could work, unless it is `patient` for another token."""
    served = {adapter.platform: adapter for adapter in adapters}
    app.platforms.expected = tuple(served)
    dispatcher = Dispatcher(app, StoredQueue(app.db))
    async with monitored(app, dispatcher):
        platforms = asyncio.create_task(_follow_tokens(app, served, dispatcher, patient))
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
                    await asyncio.gather(*(adapter.close() for adapter in served.values()), return_exceptions=True)
            app.platforms.close()
            app.tasks.close()
    if not stop.is_set():
        raise UserError("No platform is left to serve. Mend the above, and start again.")


async def serve_until_signalled(app: Myna, adapters: Sequence[Adapter], *, patient: bool = False) -> None:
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
        await serve(app, adapters, stop, patient=patient)


async def chat(app: Myna, terminal: Adapter) -> None:
    await terminal.open(Dispatcher(app, MemoryQueue()))
    app.platforms.connect(terminal)
    background = asyncio.ensure_future(Scheduler(app).run())
    try:
        await terminal.listen()
    finally:
        await _cancel(background)
        app.platforms.disconnect(terminal)
        await terminal.close()


async def chat_until_a_token(app: Myna, terminal: Adapter) -> bool:
    """False if the operator left first."""
    chatting = asyncio.create_task(chat(app, terminal))
    while not any(table.token for table in app.settings.platforms.values()):
        if (await asyncio.wait([chatting], timeout=_GLANCE_SECONDS))[0]:
            chatting.result()
            return False
    await _cancel(chatting)
    return True


async def _follow_tokens(app: Myna, served: dict[str, Adapter], dispatcher: Dispatcher, patient: bool) -> None:
    """Supervises each adapter, and puts a new one into `served` for each token that is set meanwhile."""
    tokens = {name: table.token for name, table in app.settings.platforms.items()}
    tasks = {name: asyncio.create_task(_supervise(app, adapter, dispatcher)) for name, adapter in served.items()}

    async def start(name: str, table: PlatformSettings) -> None:
        if name in served:
            await _cancel(tasks[name])
            await _drop(app, served[name])
        else:
            locks.enter_context(sole_server(app.db, [name]))
        served[name] = PLATFORMS[name].adapter(table)
        app.platforms.expected = tuple(served)
        tasks[name] = asyncio.create_task(_supervise(app, served[name], dispatcher))

    with contextlib.ExitStack() as locks:
        try:
            while patient or not all(task.done() for task in tasks.values()):
                await asyncio.sleep(_GLANCE_SECONDS)
                for name, table in app.settings.platforms.items():
                    if table.token != tokens[name]:
                        tokens[name] = table.token
                        try:
                            await start(name, table)
                        except UserError as error:
                            log.error("%s", error)
        finally:
            await _cancel(*tasks.values())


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
                log.info("%s has no admin yet. The set-up page or `myna init` gives you a code to become it.", name)
            await adapter.listen()
        except SetupError as error:
            log.error("%s", error)
            app.platforms.disconnect(adapter)
            return
        except Exception:
            pause = 1 if time.monotonic() - started > _LONGEST_PAUSE else pause
            log.exception("%s failed, and starts again in %s s.", name, pause)
        await _drop(app, adapter)
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


async def _drop(app: Myna, adapter: Adapter) -> None:
    app.platforms.disconnect(adapter)
    with contextlib.suppress(Exception):
        await adapter.close()


async def _cancel(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
