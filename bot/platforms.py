"""The connected platforms, for code that runs in a thread."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from adapters.base import Adapter, Channel, Chat, Event, Person, Reply, SetupError, Status, Undeliverable

T = TypeVar("T")

log = logging.getLogger(__name__)

PATIENCE = 30
"""Seconds that a thread waits for a platform."""


class Platforms:
    def __init__(self) -> None:
        self.adapters: dict[str, Adapter] = {}
        self.expected: tuple[str, ...] = ()
        """The platforms that this process is meant to serve, connected or not."""

    def connect(self, adapter: Adapter) -> None:
        self._loop = asyncio.get_running_loop()
        self.adapters = self.adapters | {adapter.platform: adapter}

    def disconnect(self, adapter: Adapter) -> None:
        self.adapters = {name: other for name, other in self.adapters.items() if other is not adapter}

    def status(self, platform: str) -> Status:
        adapter = self.adapters.get(platform)
        return adapter.status if adapter else Status(healthy=False)

    def send(self, platform: str, to: Chat | Person, reply: Reply) -> bool:
        """Whether the message was delivered."""
        return self._deliver(platform, lambda adapter: adapter.send(to, reply))

    def reply(self, event: Event, reply: Reply) -> bool:
        """Answers a message that is not being handled now."""
        return self._deliver(event.platform, lambda adapter: adapter.reply(event, [reply]))

    def member(self, platform: str, community: str, user: str) -> Person | None:
        try:
            return self._call(platform, lambda adapter: adapter.member(community, user))
        except Undeliverable:
            return None

    def channels(self, platform: str, community: str) -> Sequence[Channel]:
        try:
            return self._call(platform, lambda adapter: adapter.channels(community))
        except Undeliverable:
            return ()

    def close(self) -> None:
        self.adapters = {}

    def _deliver(self, platform: str, request: Callable[[Adapter], Coroutine[Any, Any, None]]) -> bool:
        try:
            self._call(platform, request)
        except Undeliverable as error:
            log.warning("A message could not be sent on %s: %s", platform, error)
            return False
        return True

    def _call(self, platform: str, request: Callable[[Adapter], Coroutine[Any, Any, T]]) -> T:
        if not (adapter := self.adapters.get(platform)):
            raise Undeliverable("this process is not connected to it")
        future = asyncio.run_coroutine_threadsafe(request(adapter), self._loop)
        try:
            return future.result(PATIENCE)
        except TimeoutError:
            future.cancel()
            raise Undeliverable("it did not answer in time") from None
        except SetupError as error:
            raise Undeliverable(str(error)) from None
