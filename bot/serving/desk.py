"""The bot's side of `adapters.base.Core`, in its simplest form: one event at a time, with no queue."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from adapters.base import Event, Reply, SetupError, Undeliverable
from bot.app import Myna
from bot.commands import routing
from bot.commands.context import CommandContext
from bot.commands.registry import menu
from bot.conversation.access import staff_of
from bot.i18n import storable
from bot.serving import metrics

T = TypeVar("T")

log = logging.getLogger(__name__)

LONGEST_TEXT = 20_000
"""Above either platform's limit, so only the terminal can reach it."""


class Desk:
    def __init__(self, app: Myna) -> None:
        self.app = app
        self.menu = menu(app.catalogue)
        self._threads = ThreadPoolExecutor(48)

    @property
    def processes(self) -> int:
        return 1

    def staff(self, platform: str) -> Sequence[str]:
        return staff_of(self.app.settings, self.app.kb.current.roster, platform)

    async def receive(self, events: Sequence[Event]) -> None:
        for event in map(tidied, events):
            await self.deliver(event, await self.handle(event))

    async def settle(self) -> None:
        while self.app.tasks.busy:
            await asyncio.sleep(0.02)

    async def complete(self, event: Event) -> Sequence[tuple[str, str]]:
        return await self.in_thread(lambda: routing.complete(self.app, tidied(event)))

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def handle(self, event: Event) -> list[Reply]:
        try:
            return await self.in_thread(lambda: routing.handle(self.app, event))
        except Exception:
            return self.apology(event)

    def apology(self, event: Event) -> list[Reply]:
        log.exception("A %s on %s could not be handled.", event.kind, event.platform)
        metrics.FAILURES.labels(event.platform, "handle").inc()
        return [Reply(CommandContext(self.app, event).words("answer.failed"))] if event.addressed else []

    async def deliver(self, event: Event, replies: Sequence[Reply]) -> None:
        try:
            await self.app.platforms.adapters[event.platform].reply(event, replies)
        except Undeliverable as error:
            log.warning("A reply could not be sent on %s: %s", event.platform, error)
            metrics.FAILURES.labels(event.platform, "send").inc()
            if not event.chat.private and any(reply.mode == "private" for reply in replies):
                await self.deliver(event, [Reply(CommandContext(self.app, event).words("access.write_first"))])
        except SetupError:
            raise
        except Exception:
            log.exception("A reply could not be sent on %s.", event.platform)
            metrics.FAILURES.labels(event.platform, "send").inc()


def tidied(event: Event) -> Event:
    return replace(
        event,
        text=storable(event.text[:LONGEST_TEXT]),
        name=storable(event.name),
        sender=replace(event.sender, name=storable(event.sender.name)),
        chat=replace(event.chat, title=storable(event.chat.title)),
        quoted=event.quoted and tidied(event.quoted),
    )
