"""Queues events and answers them: each conversation in order, and conversations side by side."""

import asyncio
import contextlib
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TypeVar

from adapters.base import Event, Reply
from bot.app import Myna
from bot.commands import routing
from bot.commands.context import CommandContext
from bot.commands.registry import Question, menu
from bot.commands.routing import is_plain_question
from bot.conversation.access import staff_of
from bot.conversation.answering import Answer
from bot.i18n import storable
from bot.people import Role, conversation_of, split_key
from bot.serving import metrics
from bot.serving.batching import Batcher
from bot.serving.cluster import Cluster
from bot.serving.queues import MemoryQueue, StoredQueue
from bot.serving.sending import Erased, ReplySender
from bot.store import event_queue
from bot.store.database import is_outage
from bot.store.event_queue import Entry

T = TypeVar("T")

log = logging.getLogger(__name__)

MOST_LANES = 2000
"""A platform's conversations that are being answered. Beyond it, its adapter waits."""

ANSWERERS = 2
"""While one batch is being logged, another keeps the encoder busy."""

LONGEST_TEXT = 20_000
"""Above any platform's limit, so only the terminal can reach it."""


class Dispatcher:
    """The bot's side of `adapters.base.Core`."""

    def __init__(self, app: Myna, queue: StoredQueue | MemoryQueue) -> None:
        self._app = app
        self.menu = menu(app.catalogue)
        self._threads = ThreadPoolExecutor(48)
        self._storing = Batcher(queue.add, 256)
        self._reading = Batcher(queue.waiting, 256)
        self._answerers = [Batcher(app.answerer.answer_clear, 32, conversation_of) for _ in range(ANSWERERS)]
        self._sender = ReplySender(app, queue, self._threads)
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._woken: dict[str, bool] = {}
        """Conversations that have something new, each with whether this process received it."""
        self._hurrying = False
        self.cluster = Cluster(app.kb, self._take_up, self._let_go, shared=queue.shared)
        self._lanes_on: Counter[str] = Counter()
        """By platform, so that an outage of one holds up no other."""

    @property
    def processes(self) -> int:
        return self.cluster.processes

    def staff(self, platform: str) -> Sequence[str]:
        return staff_of(self._app.settings, self._app.kb.current.roster, platform)

    async def complete(self, event: Event) -> Sequence[tuple[str, str]]:
        return await self._in_thread(lambda: routing.complete(self._app, _sanitised(event)))

    async def receive(self, events: Sequence[Event]) -> None:
        asking = {conversation_of(event) for event in events if event.addressed}
        wanted = (event for event in events if self._app.access.is_heard(event) or self._may_go_on(event, asking))
        heard = list(map(_sanitised, wanted))
        while heard and self._lanes_on[heard[0].platform] >= MOST_LANES:
            await asyncio.sleep(0.05)
        lanes = await asyncio.gather(*map(self._storing.submit, heard))
        for event, lane in zip(heard, lanes, strict=True):
            metrics.RECEIVED.labels(event.platform, event.kind).inc()
            self._wake(event.platform, lane, received=True)

    async def resume(self) -> None:
        """Takes up events that a restart, or another process's death, left unanswered."""

        def waiting(platform: str) -> list[str]:
            with self._app.db.read() as connection:
                return event_queue.conversations(connection, [platform], MOST_LANES)

        for platform in self._app.platforms.adapters:
            for conversation in await self._in_thread(partial(waiting, platform)):
                if conversation not in self._lanes:
                    self._take_up(conversation)

    async def settle(self) -> None:
        """Also waits for what a command left to the background, such as a retrain."""
        await self.drain()
        while self._app.tasks.busy:
            await asyncio.sleep(0.02)

    async def drain(self) -> None:
        while self._lanes:
            await asyncio.wait(list(self._lanes.values()))

    async def stop(self, seconds: float) -> None:
        """Answers what it can in the time, and leaves the rest in the queue for the next start."""
        self._hurrying = True
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.drain(), seconds - 2)
            return
        await self._sender.stop(2)
        self._let_go()

    def _may_go_on(self, event: Event, asking: Collection[str]) -> bool:
        """In a group, people mention the bot in the first part of a question and not in the rest."""
        conversation = conversation_of(event)
        is_open = conversation in self._lanes or conversation in asking
        return is_open and event.kind == "message" and bool(event.text.strip()) and not event.quoted

    def _take_up(self, conversation: str) -> None:
        platform = split_key(conversation)[0]
        has_room = conversation in self._lanes or self._lanes_on[platform] < MOST_LANES
        if has_room and platform in self._app.platforms.adapters and not self._sender.stopping:
            self._wake(platform, conversation, received=False)

    def _let_go(self) -> None:
        for lane in self._lanes.values():
            # Later, since a task that is cancelled before it starts would never clear up after itself.
            lane.get_loop().call_soon(lane.cancel)

    def _wake(self, platform: str, conversation: str, *, received: bool) -> None:
        self._woken[conversation] = received or self._woken.get(conversation, False)
        if conversation not in self._lanes:
            self._lanes[conversation] = asyncio.create_task(self._serve(platform, conversation))
            self._lanes_on[platform] += 1

    async def _serve(self, platform: str, conversation: str) -> None:
        ours, size = False, event_queue.PAGE
        try:
            while conversation in self._woken:
                received = self._woken.pop(conversation)
                if not (ours := ours or await self.cluster.take(conversation, or_pass_on=received)):
                    continue
                page = (await self._reading.submit(conversation))[:size]
                if len(page) == size:
                    self._woken.setdefault(conversation, False)
                if not await self._serve_page(platform, page, is_all=len(page) < size):
                    size = 1  # To find the event at fault.
                    self._woken.setdefault(conversation, False)
        except Exception:
            log.exception("A conversation could not be served.")
        finally:
            self._woken.pop(conversation, None)
            del self._lanes[conversation]
            self._lanes_on[platform] -= 1
            self.cluster.free(conversation)

    async def _serve_page(self, platform: str, page: Sequence[Entry], *, is_all: bool) -> bool:
        """Whether all went well. An event that fails by itself is given up, so that it cannot hold up the next."""
        try:
            await self._serve_entries(page, is_all=is_all)
        except Erased:
            self._woken.setdefault(page[0].lane, False)
        except Exception as error:
            if is_outage(error):
                raise
            if len(page) == 1:
                log.exception("An event on %s could not be served, and is given up.", platform)
                metrics.FAILURES.labels(platform, "handle").inc()
                await self._sender.finish(page[0])
            return False
        return True

    async def _serve_entries(self, entries: Sequence[Entry], *, is_all: bool) -> None:
        """Questions that follow each other are taken together, as they may be the parts of one."""
        questions: list[Entry] = []
        for entry in entries:
            if is_plain_question(self._app.access, entry.event):
                questions.append(entry)
                continue
            if entry.event.kind != "message":
                await self._serve_questions(questions)
                questions = []
            if isinstance(outcome := await self._route(entry), Question):
                questions.append(entry)
            else:
                await self._serve_questions(questions)
                await (await self._sender.send(entry, outcome))
                questions = []
        await self._serve_questions(questions, may_wait=is_all)

    async def _serve_questions(self, entries: Sequence[Entry], *, may_wait: bool = False) -> None:
        while entries := await self._serve_clear(entries):
            if not (served := await self._serve_unclear(entries, may_wait=may_wait)):
                return  # They stay in the queue, and are read again with what has come.
            entries = entries[served:]

    async def _serve_clear(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        """Returns the entries from the first that is not clear by itself."""
        if not entries:
            return entries
        answerer = self._answerers[hash(conversation_of(entries[0].event)) % ANSWERERS]
        answers = [answerer.submit(entry.event) for entry in entries]
        finishing = []
        try:
            for place, (entry, pending) in enumerate(zip(entries, answers, strict=True)):
                try:
                    if (answer := await pending) is None:
                        return entries[place:]
                    replies = await self._replies(answer)
                except Exception:
                    replies = self._apology(entry.event)
                finishing.append(await self._sender.send(entry, replies))
        finally:
            if finishing:  # Whoever reads this conversation next must not find them waiting.
                await asyncio.wait(finishing)
        return ()

    async def _serve_unclear(self, entries: Sequence[Entry], *, may_wait: bool) -> int:
        """Returns how many entries made the first question, or 0 if another came while it waited for more."""
        answer = partial(self._app.answerer.answer_unclear, [entry.event for entry in entries])
        quiet = max(0.0, time.time() - entries[-1].time) if may_wait else math.inf
        try:
            while not isinstance(read := await self._in_thread(partial(answer, quiet)), tuple):
                if await self._is_woken(entries[0].lane, read):
                    return 0
                quiet = math.inf
            count, replies = read[0], await self._replies(read[1])
        except Exception as error:
            if is_outage(error):
                raise
            count, replies = 1, self._apology(entries[0].event)
        await asyncio.gather(*[await self._sender.send(entry, []) for entry in entries[: count - 1]])
        await (await self._sender.send(entries[count - 1], replies))
        return count

    async def _is_woken(self, lane: str, seconds: float) -> bool:
        end = time.monotonic() + seconds
        while lane not in self._woken and time.monotonic() < end and not self._hurrying:
            await asyncio.sleep(0.05)
        return lane in self._woken

    async def _replies(self, answer: Answer) -> list[Reply]:
        return await self._in_thread(answer) if callable(answer) else answer

    async def _route(self, entry: Entry) -> list[Reply] | Question:
        await self._sender.unless_erased(entry)
        # After a crash, a lost /rollback is better than a second one.
        if self._app.access.role(entry.event) > Role.MEMBER and entry.event.kind != "message":
            await self._sender.finish(entry)
        return await self._handle(entry.event)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def _handle(self, event: Event) -> list[Reply] | Question:
        try:
            return await self._in_thread(lambda: routing.handle(self._app, event))
        except Exception:
            return self._apology(event)

    def _apology(self, event: Event) -> list[Reply]:
        log.exception("A %s on %s could not be handled.", event.kind, event.platform)
        metrics.FAILURES.labels(event.platform, "handle").inc()
        return [Reply(CommandContext(self._app, event).words("answer.failed"))] if event.addressed else []


def _sanitised(event: Event) -> Event:
    return replace(
        event,
        text=storable(event.text[:LONGEST_TEXT]),
        name=storable(event.name),
        sender=replace(event.sender, name=storable(event.sender.name)),
        chat=replace(event.chat, title=storable(event.chat.title)),
        quoted=event.quoted and _sanitised(event.quoted),
    )
