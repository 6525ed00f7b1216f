"""The knowledge base: it reads what the bot knows from the database, and keeps the parts that have not changed."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from sqlalchemy import Connection, Engine

from bot.knowledge.index import Index
from bot.knowledge.overlay import with_edits
from bot.knowledge.snapshot import Knowledge, Model
from bot.store import edits, labels, models, roster, state
from bot.store.database import Database
from nlp.errors import InputError
from nlp.faq.intents import Faq
from nlp.faq.reading import parse_faq
from nlp.settings import ModelSettings
from nlp.text import normalise

log = logging.getLogger(__name__)


@lru_cache(maxsize=1)
def faq_of(copy: str) -> Faq:
    """The FAQ in the database's copy of the intents file."""
    return parse_faq(copy.encode(), "The stored FAQ") if copy else Faq({})


def open_model(engine: Engine, settings: ModelSettings, version: int) -> Model:
    """Raises InputError for a version that cannot be used."""
    from nlp.classifier import Classifier  # ONNX Runtime is slow to import.

    with engine.connect() as connection:
        archive = models.archive(connection, version)
    return Model(version, Classifier(archive, settings))


class KnowledgeBase:
    """Holds the current snapshot, and is the one way to change what it is made from."""

    def __init__(self, db: Database, settings: ModelSettings) -> None:
        self.db = db
        self._loading = threading.Lock()
        self._knowledge: Knowledge | None = None
        self._settings = settings
        self._index = Index(Faq({}))
        self._index_source: object = None
        self._keys: dict[str, str] = {}
        self._model: _LiveModel | None = None

    @property
    def current(self) -> Knowledge:
        """Read it once for a piece of work: it is replaced whole, never changed."""
        return self._knowledge or self.refresh()

    def refresh(self) -> Knowledge:
        """Takes up what this or any other process has changed."""
        with self._loading, self.db.read() as connection:
            revision = state.get(connection, "revision")
            if self._knowledge is None or self._knowledge.revision != revision:
                self._knowledge = self._load(connection, revision)
            return self._knowledge

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction that changes what the bot knows, here at once and in other processes soon after."""
        with self.db.write() as connection:
            state.announce_change(connection)
            yield connection
        if self._knowledge:
            self.refresh()

    def _load(self, connection: Connection, revision: str) -> Knowledge:
        copy, active = state.get(connection, "faq"), edits.active(connection)
        if self._index_source != (copy, active):
            self._index, self._index_source = Index(with_edits(faq_of(copy), active.values())), (copy, active)
        labelled, members = self._labels(connection), roster.load(connection)
        return Knowledge(revision, self._index, labelled, members, self._live_model(connection))

    def _labels(self, connection: Connection) -> dict[str, str]:
        pairs = [(text, tag) for *texts, tag in labels.in_force(connection) for text in texts if text]
        self._keys = {text: self._keys.get(text) or normalise(text) for text, _ in pairs}
        return {self._keys[text]: tag for text, tag in pairs if self._keys[text]}

    def _live_model(self, connection: Connection) -> Callable[[], Model | None]:
        versions = [version.id for version in models.servable(connection)]
        old = self._model
        if not old or old.versions[:1] != versions[:1]:
            self._model = _LiveModel(connection.engine, self._settings, versions)
            if old and old.loaded:
                self._model()  # Answers go on with the old model until the new one is ready.
        assert self._model
        return self._model


class _LiveModel:
    """The newest version that opens."""

    def __init__(self, engine: Engine, settings: ModelSettings, versions: Sequence[int]) -> None:
        self._engine, self._settings, self.versions = engine, settings, versions
        self._lock = threading.Lock()
        self._model: Model | None = None
        self.loaded = False

    def __call__(self) -> Model | None:
        with self._lock:
            if not self.loaded:
                self._model = next(filter(None, map(self._open, self.versions)), None)
                self.loaded = True
            return self._model

    def _open(self, version: int) -> Model | None:
        try:
            return open_model(self._engine, self._settings, version)
        except InputError as error:
            log.error("Model %s cannot be used. %s", version, error)
            return None
