"""Queues events in the database and answers them: each conversation in order, and conversations side by side."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Sequence
from weakref import WeakValueDictionary

from adapters.base import Event, Reply
from bot.app import Myna
from bot.commands.routing import is_plain_question
from bot.conversation.access import is_heard, role
from bot.conversation.answering import Answer, answer
from bot.people import Role, conversation_of
from bot.serving.batching import Batcher
from bot.serving.desk import Desk, tidied
from bot.serving.flood import FloodGuard
from bot.store import inbox
from bot.store.inbox import Entry

log = logging.getLogger(__name__)

MOST_LANES = 2000
"""Conversations that are being answered. Beyond it, adapters wait."""

MOST_IN_FLIGHT = 64
"""Replies that are sent but not yet marked so. A crash repeats at most these."""

MOST_IN_FLIGHT_PER_CHAT = 16
"""So that a throttled group cannot take every place."""


class Dispatcher(Desk):
    def __init__(self, app: Myna) -> None:
        super().__init__(app)
        self._storing = Batcher(self._store, 256)
        self._reading = Batcher(self._read, 256)
        self._answering: Batcher[Event, Answer] = Batcher(lambda events: answer(app, events), 32)
        self._finishing = Batcher(self._finish, MOST_IN_FLIGHT)
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._in_flight = asyncio.Semaphore(MOST_IN_FLIGHT)
        self._chats: WeakValueDictionary[tuple[str, str], asyncio.Semaphore] = WeakValueDictionary()
        self._flood = FloodGuard(app.settings)

    @property
    def load(self) -> int:
        return len(self._lanes)

    async def receive(self, events: Sequence[Event]) -> None:
        heard = [tidied(event) for event in events if is_heard(self.app, event)]
        while heard and len(self._lanes) >= MOST_LANES:
            await asyncio.sleep(0.05)
        await asyncio.gather(*map(self._storing.submit, heard))
        for event in heard:
            self._wake(conversation_of(event))

    async def resume(self) -> None:
        """Takes up events that a restart, or another process's death, left unanswered."""

        def waiting() -> list[str]:
            with self.app.db.read() as connection:
                return inbox.conversations(connection, self.app.platforms.adapters, MOST_LANES)

        for conversation in await self.in_thread(waiting):
            if conversation not in self._lanes and len(self._lanes) < MOST_LANES:
                self._wake(conversation)

    async def settle(self) -> None:
        while self._lanes:
            await asyncio.wait(list(self._lanes.values()))

    async def stop(self, seconds: float) -> None:
        """Answers what it can in the time, and leaves the rest in the queue for the next start."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.settle(), seconds - 2)
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2):
                await asyncio.gather(*(self._in_flight.acquire() for _ in range(MOST_IN_FLIGHT)))
        for lane in self._lanes.values():
            lane.cancel()

    def _wake(self, conversation: str) -> None:
        self._woken.add(conversation)
        if conversation not in self._lanes:
            self._lanes[conversation] = asyncio.create_task(self._serve(conversation))

    async def _serve(self, conversation: str) -> None:
        try:
            while conversation in self._woken:
                self._woken.discard(conversation)
                page = await self._reading.submit(conversation)
                if len(page) == inbox.PAGE:
                    self._woken.add(conversation)
                for plain, run in itertools.groupby(page, lambda entry: is_plain_question(self.app, entry.event)):
                    await (self._serve_questions if plain else self._serve_others)(list(run))
        except Exception:
            log.exception("A conversation could not be served.")
        finally:
            self._woken.discard(conversation)
            del self._lanes[conversation]

    async def _serve_questions(self, entries: Sequence[Entry]) -> None:
        answers = [self._answering.submit(entry.event) for entry in entries]
        finishing = []
        for entry, pending in zip(entries, answers, strict=True):
            try:
                replies = await self.in_thread(slow) if callable(slow := await pending) else slow
            except Exception:
                replies = self.apology(entry.event)
            finishing.append(await self._send(entry, replies))
        await asyncio.gather(*finishing)

    async def _serve_others(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            # After a crash, a lost /rollback is better than a second one.
            if role(self.app, entry.event) > Role.MEMBER and entry.event.kind != "message":
                await self._finishing.submit(entry.id)
            await (await self._send(entry, await self.handle(entry.event)))

    async def _send(self, entry: Entry, replies: Sequence[Reply]) -> asyncio.Future[None]:
        """Returns when the replies are sent, with the marking of the event as answered still under way."""
        event = entry.event
        if replies and role(self.app, event) == Role.MEMBER:
            await self._flood.slow(event)
        chat = self._chats.setdefault((event.platform, event.chat.id), asyncio.Semaphore(MOST_IN_FLIGHT_PER_CHAT))
        async with chat:
            while event.platform not in self.app.platforms.adapters:
                await asyncio.sleep(0.5)  # It is down, and the reply must not be lost.
            await self._in_flight.acquire()
            await self.deliver(event, replies)
        finishing = self._finishing.submit(entry.id)
        finishing.add_done_callback(lambda _: self._in_flight.release())
        return finishing

    def _store(self, events: Sequence[Event]) -> list[None]:
        with self.app.db.write() as connection:
            inbox.add(connection, events)
        return [None] * len(events)

    def _read(self, conversations: Sequence[str]) -> list[list[Entry]]:
        with self.app.db.read() as connection:
            return inbox.waiting(connection, conversations)

    def _finish(self, ids: Sequence[int]) -> list[None]:
        with self.app.db.write() as connection:
            inbox.finish(connection, ids)
        return [None] * len(ids)
