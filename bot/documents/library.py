"""Searching the stored passages, and starting the indexing when it is due. Without sources it loads nothing."""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row

from bot.background import BackgroundTasks, Progress
from bot.documents.sources import Source, sources_of
from bot.errors import Refusal
from bot.settings import Settings
from bot.store import documents, records
from bot.store.database import Database
from bot.store.records import DAY, HOUR, MINUTE
from nlp import InputError
from nlp.documents.passages import Passage

if TYPE_CHECKING:
    from nlp.documents.search import Found, Index

log = logging.getLogger(__name__)

SMALL_SITE = 50
"""Pages. Up to so many are fetched again while someone waits at the command line."""
_LOGGED_EVERY = 30
"""Seconds between the log's lines of progress."""


@dataclass(frozen=True)
class SourceState:
    name: str
    pages: int = 0
    passages: int = 0
    indexed: float = 0
    """When it was last read to its end."""
    error: str = ""
    skipped: Sequence[str] = ()
    """The reason for each file, which names it."""


class Library:
    def __init__(self, db: Database, settings: Settings, tasks: BackgroundTasks) -> None:
        self._db, self._settings, self._tasks = db, settings, tasks
        self.sources = sources_of(settings)
        self._keys = [source.key for source in self.sources]
        self._index: Index | None = None
        self._version: object = None
        self._loading, self._running = threading.Lock(), threading.Lock()
        self._searching = threading.Lock()
        self._started = False
        self._next_load = self._next_run = 0.0

    def search(self, text: str) -> Found | None:
        """None while there are no passages. Searches take turns, which leaves a core for plain answers."""
        with self._searching:
            return self._index.search(text) if self._index else None

    def excerpt(self, question: str, passage: Passage) -> str:
        from nlp.documents.quoting import excerpt

        return excerpt(self._index, question, passage.text) if self._index else passage.text

    def passage(self, key: str) -> Passage:
        with self._db.read() as connection:
            if not (row := documents.passage(connection, key, self._keys)):
                raise Refusal("documents.gone")
        return _passage(row)

    def states(self) -> list[SourceState]:
        with self._db.read() as connection:
            rows = documents.states(connection)
        return [
            SourceState(source.name, row.pages, row.passages, row.indexed, row.error, list(row.skipped.values()))
            if (row := rows.get(source.key))
            else SourceState(source.name)
            for source in self.sources
        ]

    def progress(self) -> str | None:
        """The last step of the indexing that runs in any process, if one does."""
        if not self._db.is_locked("indexing") and not self._running.locked():
            return None
        with self._db.read() as connection:
            return records.INDEXING_STEP.get(connection) or ""

    def refresh(self) -> None:
        """Takes up changed passages once their indexing has ended. The last ones are searched meanwhile."""
        if not self.sources or time.monotonic() < self._next_load:
            return
        with self._loading:
            with self._db.read() as connection:
                version = documents.version(connection)
            if version == self._version or (self._version and self.progress() is not None):
                return
            try:
                self._index, self._version = self._load(), version
            except InputError as error:
                log.error("The documents cannot be searched. %s", error)
                self._next_load = time.monotonic() + 5 * MINUTE

    def index_here(self, progress: Progress) -> None:
        """For the command line, which waits: the folders, small sites, and any site that is due."""
        if not self.sources:
            return
        from bot.documents.indexing import index

        states = self.states()
        small = [one for one, state in zip(self.sources, states, strict=True) if state.pages <= SMALL_SITE]
        if (must_wait := not any(state.indexed for state in states)) and self.progress() is not None:
            progress("Waiting for another indexing to finish.")
        with self._db.lock("indexing", wait=must_wait) as ours:
            if ours:
                due = self._due()
                index(self._db, [one for one in self.sources if not one.is_site or one in small + due], progress)
        self._started = True
        self.refresh()

    def index_if_due(self) -> None:
        """All at the start, and then each a day after its last try, or an hour after a failure."""
        if not self._started:
            self._forget_others()
            self._started = not self.sources or self._start(self.sources)
        elif self.sources and time.monotonic() > self._next_run and (due := self._due()):
            self._start(due)

    def update(self, then: Callable[[], object] = lambda: None) -> None:
        """On an admin's command."""
        if not self.sources:
            raise Refusal("documents.none")
        if not self._start(self.sources, then):
            raise Refusal("documents.busy", step=self.progress() or "")

    def _start(self, sources: Sequence[Source], then: Callable[[], object] = lambda: None) -> bool:
        """In the background, unless this or another process is indexing already."""
        if self.progress() is not None or not self._running.acquire(blocking=False):
            return False

        def run() -> None:
            try:
                self._index_apart(sources)
            finally:
                self._running.release()
            self.refresh()
            then()

        self._tasks.start(run)
        return True

    def _due(self) -> list[Source]:
        with self._db.read() as connection:
            tries = documents.last_tries(connection)
        fresh = {key for key, row in tries.items() if 0 <= time.time() - row.tried < (HOUR if row.error else DAY)}
        return [source for source in self.sources if source.key not in fresh]

    def _forget_others(self) -> None:
        """Sources that have left the config."""
        with self._db.read() as connection:
            others = documents.last_tries(connection).keys() - self._keys
        for key in others:
            documents.remove_source(self._db, key)

    def _index_apart(self, sources: Sequence[Source]) -> None:
        """Reading pages would hold Python's lock against the replies, and keep memory that the bot never gives back."""
        job = {"data_dir": str(self._settings.data_dir), "sources": [asdict(source) for source in sources]}
        job["database_url"] = self._settings.database_url.get_secret_value()
        logged = 0.0

        def tell(step: str) -> None:
            nonlocal logged
            if not step.startswith("Indexing") or time.monotonic() > logged + _LOGGED_EVERY:
                log.info("%s", step)
                logged = time.monotonic()
            with self._db.write() as connection:
                records.INDEXING_STEP.put(connection, step)

        if not self._tasks.run_apart("bot.documents.indexing", job, tell) and not self._tasks.closed:
            log.error("Indexing stopped before it finished, perhaps for lack of memory.")
            self._next_run = time.monotonic() + HOUR
            with self._db.write() as connection:
                records.post_notice(connection, "documents.stopped")

    def _load(self) -> Index | None:
        import numpy as np

        from nlp.documents.search import Index, load_models

        passages, vectors, terms = [], bytearray(), []
        with self._db.read() as connection:
            for row in documents.every_passage(connection, self._keys):
                passages.append(_passage(row))
                vectors += row.vector
                terms.append(np.frombuffer(row.terms, "<u4"))
        if not passages:
            return None
        return Index(load_models(log.info), passages, np.frombuffer(vectors, "<f2").reshape(len(passages), -1), terms)


def _passage(row: Row[Any]) -> Passage:
    return Passage(sys.intern(row.page), sys.intern(row.title), sys.intern(row.heading), row.link, row.text)
