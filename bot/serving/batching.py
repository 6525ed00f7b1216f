"""Doing blocking work in batches, off the event loop."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from bot.store.database import database_trouble, is_outage

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 4


class Batcher(Generic[T, R]):
    """Items that arrive while one batch is at work make up the next. A lone item never waits for company."""

    def __init__(
        self, work: Callable[[Sequence[T]], Sequence[R]], size: int, group: Callable[[T], object] | None = None
    ) -> None:
        """A batch grows past its size rather than part two neighbours of one `group`."""
        self._work, self._size, self._group = work, size, group
        self._waiting: deque[tuple[T, asyncio.Future[R]]] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    def submit(self, item: T) -> asyncio.Future[R]:
        result: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if not self._draining or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return result

    async def _drain(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]
            while self._group and self._waiting and self._group(self._waiting[0][0]) == self._group(batch[-1][0]):
                batch.append(self._waiting.popleft())
            await self._settle(batch)

    async def _settle(self, batch: Sequence[tuple[T, asyncio.Future[R]]]) -> None:
        try:
            results = await self._patiently([item for item, _ in batch])
        except Exception as error:
            # One bad item must not fail the others.
            for pair in batch if batch[1:] else ():
                await self._settle([pair])
            if not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for (_, future), result in zip(batch, results, strict=True):
            if not future.done():
                future.set_result(result)

    async def _patiently(self, items: Sequence[T]) -> Sequence[R]:
        """Outlasts a full disk, or a database that is locked or restarting."""
        pause = 0.25
        while True:
            try:
                return await asyncio.get_running_loop().run_in_executor(self._thread, self._work, items)
            except Exception as error:
                if not is_outage(error):
                    raise
                log.error("%s Messages wait until then.", database_trouble(error))
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
