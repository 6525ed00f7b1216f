"""Hands replies to their platform, a bounded number at a time, and then marks their events as answered."""

import asyncio
import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from weakref import WeakValueDictionary

from adapters.base import Event, Reply, SetupError, Undeliverable
from bot.app import Myna
from bot.commands.context import CommandContext
from bot.commands.correcting import remember_parts
from bot.conversation.replays import is_late
from bot.people import Role
from bot.serving import metrics
from bot.serving.batching import Batcher
from bot.serving.flood import FloodGuard
from bot.serving.queues import MemoryQueue, StoredQueue
from bot.store import event_queue
from bot.store.event_queue import Entry

log = logging.getLogger(__name__)

MOST_IN_FLIGHT = 64
"""A platform's replies that are sent but not yet marked so. A crash repeats at most these."""

MOST_IN_FLIGHT_PER_CHAT = 16
MOST_IN_FLIGHT_PER_PACED_CHAT = 2
"""So that throttled groups cannot take every place."""

MOST_LATE_IN_FLIGHT = 8
"""So that a fresh question finds few of a platform's backlog ahead of it."""

_TOKEN_RETRY = 30


class Erased(Exception):
    """The sender has been forgotten since their events were read."""


class ReplySender:
    def __init__(self, app: Myna, queue: StoredQueue | MemoryQueue, threads: Executor) -> None:
        self._app = app
        self._threads = threads
        self._finishing = Batcher(queue.finish, MOST_IN_FLIGHT)
        self.stopping = False
        # By platform, so that an outage of one holds up no other.
        self._in_flight: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MOST_IN_FLIGHT))
        self._late: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MOST_LATE_IN_FLIGHT))
        self._chats: WeakValueDictionary[tuple[str, str], asyncio.Semaphore] = WeakValueDictionary()
        self._flood = FloodGuard(app.settings)

    async def send(self, entry: Entry, replies: Sequence[Reply]) -> asyncio.Future[None]:
        """Returns when the replies are sent, with the marking of the event as answered still under way."""
        event = entry.event
        posts = any(reply.mode != "toast" for reply in replies)
        if posts and self._app.access.role(event) == Role.MEMBER:
            await self._pause(entry, self._flood.delay(event, time.monotonic()))
        if not posts or not is_late(event, entry.time):
            return await self._send_in_turn(entry, replies)
        if not event.addressed and not event.opens and not event.chat.topic:
            return await self._send_in_turn(entry, [])  # The talk has moved on while this waited.
        await self._pause(entry, self._flood.delay_of_late(event, time.monotonic()))
        async with self._late[event.platform]:
            return await self._send_in_turn(entry, replies)

    async def unless_erased(self, entry: Entry) -> None:
        def erased() -> bool:
            with self._app.db.read() as connection:
                return any(event_queue.erased(connection, [entry.event]))

        if await asyncio.get_running_loop().run_in_executor(self._threads, erased):
            raise Erased

    def finish(self, entry: Entry) -> asyncio.Future[None]:
        """Marks an event as answered."""
        return self._finishing.submit(entry.id)

    async def stop(self, seconds: float) -> None:
        """Begins no more replies, and waits that long for those in flight."""
        self.stopping = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.gather(*(places.acquire() for places in [*self._in_flight.values()] * MOST_IN_FLIGHT))

    async def _pause(self, entry: Entry, seconds: float) -> None:
        if seconds:
            await asyncio.sleep(seconds)
            await self.unless_erased(entry)

    async def _send_in_turn(self, entry: Entry, replies: Sequence[Reply]) -> asyncio.Future[None]:
        event = entry.event
        table = self._app.settings.platforms.get(event.platform)
        paced = table and table.max_messages_per_second
        places = asyncio.Semaphore(MOST_IN_FLIGHT_PER_PACED_CHAT if paced else MOST_IN_FLIGHT_PER_CHAT)
        in_flight = self._in_flight[event.platform]
        async with self._chats.setdefault((event.platform, event.chat.id), places):
            await in_flight.acquire()
            try:
                if self.stopping:
                    raise asyncio.CancelledError
                await self._deliver_once_up(event, replies)
            except BaseException:
                in_flight.release()
                raise
        metrics.REPLY_SECONDS.labels(event.platform).observe(time.time() - entry.time)
        finishing = self.finish(entry)
        finishing.add_done_callback(lambda _: in_flight.release())
        return finishing

    async def _deliver_once_up(self, event: Event, replies: Sequence[Reply]) -> None:
        """While a platform is down or refuses the token, the reply waits, if need be until the next start."""
        while True:
            while event.platform not in self._app.platforms.adapters:
                await asyncio.sleep(0.5)
            with contextlib.suppress(SetupError):
                return await self._deliver(event, replies)
            await asyncio.sleep(_TOKEN_RETRY)

    async def _deliver(self, event: Event, replies: Sequence[Reply]) -> None:
        try:
            sent = await self._app.platforms.adapters[event.platform].reply(event, replies)
            for reply, parts in zip(replies, sent, strict=False):
                if reply.buttons and not event.chat.private and (parts[1:] or reply.files):
                    remember = partial(remember_parts, self._app.db, event, reply, parts)
                    await asyncio.get_running_loop().run_in_executor(self._threads, remember)
        except Undeliverable as error:
            log.warning("A reply could not be sent on %s: %s", event.platform, error)
            metrics.FAILURES.labels(event.platform, "send").inc()
            if not event.chat.private and any(reply.mode == "private" for reply in replies):
                await self._deliver(event, [Reply(CommandContext(self._app, event).words("access.write_first"))])
        except SetupError:
            raise
        except Exception:
            log.exception("A reply could not be sent on %s.", event.platform)
            metrics.FAILURES.labels(event.platform, "send").inc()
