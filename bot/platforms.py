"""The connected platforms, for code that runs in a thread."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, NamedTuple, TypeVar

from adapters.base import (
    Access,
    Adapter,
    Attachment,
    BotMessage,
    Channel,
    Chat,
    Event,
    Person,
    Reply,
    SetupError,
    Status,
    Undeliverable,
)

T = TypeVar("T")

log = logging.getLogger(__name__)

PATIENCE = 30
"""Seconds that a thread waits for a platform."""
_PAGE_PATIENCE = 3


class Delivery(NamedTuple):
    messages: Sequence[BotMessage]
    whole: bool
    """False if a part was refused, such as a file."""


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
        return self.post(platform, to, reply).whole

    def post(self, platform: str, to: Chat | Person, reply: Reply, quoting: str = "") -> Delivery:
        """Like `send`, for a message that the bot will come back to."""
        try:
            return Delivery(self._call(platform, lambda adapter: adapter.send(to, reply, quoting)), whole=True)
        except Undeliverable as error:
            log.warning("A message could not be sent on %s: %s", platform, error)
            return Delivery(error.sent, whole=False)

    def reply(self, event: Event, reply: Reply) -> bool:
        """Answers a message that is not being handled now."""
        return self._deliver(event.platform, lambda adapter: adapter.reply(event, [reply]))

    def rewrite(self, platform: str, message: BotMessage, reply: Reply) -> bool:
        return self._deliver(platform, lambda adapter: adapter.rewrite(message, reply))

    def delete(self, platform: str, message: BotMessage) -> bool:
        return self._deliver(platform, lambda adapter: adapter.delete(message))

    def fetch(self, platform: str, attachment: Attachment, limit: int) -> bytes | None:
        """None if it has more than `limit` bytes, or cannot be had."""
        return self._ask(platform, lambda adapter: adapter.fetch(attachment, limit))

    def access(self, platform: str, where: Chat | Event, role: str = "") -> Access:
        """Where the platform will not say, everything is taken to be allowed."""
        return self._ask(platform, lambda adapter: adapter.access(where, role)) or Access()

    def member(self, platform: str, community: str, user: str) -> Person | None:
        return self._ask(platform, lambda adapter: adapter.member(community, user))

    def roles(self, platform: str, community: str, user: str) -> tuple[str, ...] | None:
        """Empty for someone who has left. None if the platform does not answer soon, as a page waits for this."""
        try:
            member = self._call(platform, lambda adapter: adapter.member(community, user), _PAGE_PATIENCE)
        except Undeliverable:
            return None
        return member.roles if member else ()

    def channels(self, platform: str, community: str) -> Sequence[Channel]:
        return self._ask(platform, lambda adapter: adapter.channels(community)) or ()

    def person_link(self, platform: str, person: Person) -> str:
        adapter = self.adapters.get(platform)
        return adapter.person_link(person) if adapter else ""

    def message_link(self, platform: str, chat: Chat, message_id: str) -> str:
        adapter = self.adapters.get(platform)
        return adapter.message_link(chat, message_id) if adapter else ""

    def close(self) -> None:
        self.adapters = {}

    def _deliver(self, platform: str, request: Callable[[Adapter], Coroutine[Any, Any, object]]) -> bool:
        try:
            self._call(platform, request)
        except Undeliverable as error:
            log.warning("A message could not be sent or changed on %s: %s", platform, error)
            return False
        return True

    def _ask(self, platform: str, request: Callable[[Adapter], Coroutine[Any, Any, T]]) -> T | None:
        try:
            return self._call(platform, request)
        except Undeliverable:
            return None

    def _call(
        self, platform: str, request: Callable[[Adapter], Coroutine[Any, Any, T]], seconds: float = PATIENCE
    ) -> T:
        if not (adapter := self.adapters.get(platform)):
            raise Undeliverable("this process is not connected to it")
        future = asyncio.run_coroutine_threadsafe(request(adapter), self._loop)
        try:
            return future.result(seconds)
        except TimeoutError:
            future.cancel()
            raise Undeliverable("it did not answer in time") from None
        except SetupError as error:
            raise Undeliverable(str(error)) from None
