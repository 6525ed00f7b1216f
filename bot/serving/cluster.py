"""The processes that serve one database. On PostgreSQL they share the queue; on SQLite there may be only one."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from adapters.registry import PLATFORMS
from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase
from bot.serving.batching import Batcher
from bot.store import peers
from bot.store.database import Database, database_trouble, is_outage
from bot.store.peers import CHANGES, Peers, Wish

log = logging.getLogger(__name__)


class Cluster:
    def __init__(
        self, kb: KnowledgeBase, passed_on: Callable[[str], None], lost: Callable[[], None], *, shared: bool
    ) -> None:
        """`passed_on` gets a conversation that has a new event, and that its receiver could not take.

        `lost` is called when this process has lost all of its conversations, which others may now take.
        """
        self._kb, self._passed_on = kb, passed_on
        self._loop = asyncio.get_running_loop()
        self._peers = Peers(kb.db.engine, lambda: self._soon(lost))
        self._wishes = Batcher(self._peers.grant, 512)
        self._changed, self._left = asyncio.Event(), threading.Event()
        self._shared = shared
        self.processes = 1

    async def take(self, conversation: str, *, or_pass_on: bool) -> bool:
        """False if another process has it."""
        wish = Wish(conversation, "take_or_pass_on" if or_pass_on else "take")
        return not self._shared or await self._wishes.submit(wish)

    def free(self, conversation: str) -> None:
        if self._shared:
            self._wishes.submit(Wish(conversation, "free"))

    async def run(self) -> None:
        """Until cancelled, keeps this process counted, and takes up the others' changes."""
        if not self._shared:
            return
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            while await self._changed.wait():
                self._changed.clear()
                with contextlib.suppress(Exception):  # The refresh by the clock tries again, and reports.
                    await asyncio.to_thread(self._kb.refresh)
        finally:
            self._left.set()
            self._peers.leave()

    def _listen(self) -> None:
        while not self._left.is_set():
            try:
                for news in self._peers.listen():
                    if self._left.is_set():
                        return
                    if not news:
                        self.processes = self._peers.count()
                    elif news[0] == CHANGES:
                        self._soon(self._changed.set)
                    else:
                        self._soon(self._passed_on, news[1])
            except Exception as error:
                if not is_outage(error):
                    log.exception("The other processes cannot be heard.")
                else:
                    log.error("%s", database_trouble(error))
                self._left.wait(2)

    def _soon(self, callback: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(callback, *arguments)


@contextmanager
def sole_server(db: Database, platforms: Iterable[str]) -> Iterator[None]:
    """On SQLite nothing would keep two processes from answering the same queue."""
    with ExitStack() as locks:
        for platform in () if db.shared else platforms:
            if not locks.enter_context(db.lock(platform, wait=False)):
                raise UserError(
                    f"Another `myna run` is serving {platform.title()} from {db.path}. "
                    "Stop it first. Several processes need PostgreSQL."
                )
        yield


@contextmanager
def while_stopped(db: Database) -> Iterator[None]:
    """For work that replaces the whole database."""
    with ExitStack() as locks:
        if db.shared:
            with db.read() as connection:
                free = not peers.serving(connection)
        else:
            free = all(locks.enter_context(db.lock(platform, wait=False)) for platform in PLATFORMS)
        if not free or not locks.enter_context(db.lock("training", wait=False)):
            raise UserError("Myna is running on this database. Stop it everywhere, and try again.")
        yield
