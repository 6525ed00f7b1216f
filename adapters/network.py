"""Reaching a platform over a network that fails now and then."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from time import monotonic, time
from typing import Any, TypeVar

from adapters.base import BotMessage, Core, Event, Undeliverable

log = logging.getLogger(__name__)
T = TypeVar("T")
Json = dict[str, Any]

DAY = 24 * 3600
TIMEOUT = 20.0
"""Seconds that one request may take."""
UPLOAD_TIMEOUT = 120.0
PATIENCE = 45.0
"""Seconds for which a request that keeps failing is repeated while the platform otherwise works."""
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0


class Transient(Exception):
    """A failure that may pass. `wait` is how long the platform asked the bot to hold off."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class Backoff:
    """Pauses that double, with jitter so that several processes do not return together."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._pause = FIRST_PAUSE

    async def pause(self, at_least: float = 0) -> None:
        await asyncio.sleep(max(at_least, self._pause * random.uniform(0.75, 1)))
        self._pause = min(2 * self._pause, LONGEST_PAUSE)


async def persist(request: Callable[[], Awaitable[T]], outage: Callable[[], bool]) -> T:
    """Repeats a request through rate limits and outages, but not for ever if it alone fails.

    One that timed out may have arrived. It is repeated too: an answer twice is better than none.
    """
    backoff, give_up = Backoff(), 0.0
    while True:
        started = monotonic()
        try:
            return await request()
        except Transient as error:
            if error.wait or outage():
                give_up = 0.0
            elif monotonic() > (give_up := give_up or started + PATIENCE):
                raise Undeliverable(str(error)) from None
            wait = error.wait
        await backoff.pause(wait)


async def wait_out(platform: str, request: Callable[[], Awaitable[T]]) -> T:
    """Repeats a request that nothing works without, and tells the operator why it fails."""
    backoff = Backoff()
    while True:
        try:
            return await request()
        except Transient as error:
            log.warning("%s: %s. Trying again.", platform, error)
            wait = error.wait
        await backoff.pause(wait)


@contextmanager
def delivering(refusal: type[Exception]) -> Iterator[list[BotMessage]]:
    """Gives a list for a reply's messages. A platform's `refusal` becomes `Undeliverable`, which carries the list."""
    sent: list[BotMessage] = []
    try:
        yield sent
    except (refusal, Undeliverable) as error:
        failure = Undeliverable(str(error)[:300])
        failure.sent = sent
        raise failure from None


def written_at(moment: datetime) -> float:
    """No platform holds an event for two days, so one that seems older only shows that some clock is wrong."""
    seconds = moment.timestamp()
    return seconds if time() - seconds < 2 * DAY else 0


class TaskSet:
    """Tasks that nothing waits for."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def commit_events(core: Core, events: Sequence[Event]) -> None:
    """A full disk or a locked database may pass too, and until then the events must not count as received."""
    try:
        await core.receive(events)
    except Exception as error:
        # A database error's own text may quote the message.
        raise Transient(f"cannot store new messages ({type(error).__name__}); check the disk and database") from None
