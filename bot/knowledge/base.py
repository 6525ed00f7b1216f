"""The knowledge base: it reads what the bot knows from the database, and keeps the parts that have not changed."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Connection, Engine

from bot.knowledge import drafts
from bot.knowledge.index import Index
from bot.knowledge.lookups import Labelled, Lookups
from bot.knowledge.snapshot import Knowledge, Model
from bot.store import faq, labels, models, roster, state
from bot.store.database import Database
from bot.store.faq import StoredFaq
from nlp import InputError
from nlp.faq.intents import Faq
from nlp.settings import ModelSettings
from nlp.text import normalise

log = logging.getLogger(__name__)


def open_model(engine: Engine, settings: ModelSettings, version: int) -> Model:
    """Raises InputError for a version that cannot be used."""
    from bot.knowledge.renamed import RenamedClassifier  # ONNX Runtime is slow to import.

    with engine.connect() as connection:
        archive, names = models.archive(connection, version), models.renamed(connection, version)
    return Model(version, RenamedClassifier(archive, settings, names))


class KnowledgeBase:
    """Holds the current snapshot, and is the one way to change what it is made from."""

    def __init__(self, db: Database, settings: ModelSettings, exact_only: Collection[str] = ()) -> None:
        """`exact_only` are the platforms whose labels are not looked up by meaning."""
        self.db = db
        self._lookups = Lookups(db, exact_only)
        self._loading = threading.Lock()
        self._knowledge: Knowledge | None = None
        self._settings = settings
        self._index = Index(Faq({}))
        self._stored = StoredFaq()
        self._faq_revision: str | None = None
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

    def current_tag(self, tag: str) -> str:
        """The tag itself, unless its intent has been renamed or merged since someone saw it."""
        if tag in self.refresh().faq.intents:
            return tag
        with self.db.read() as connection:
            former = faq.former_tags(connection)
            return faq.tags_now(connection, {tag: former[tag]}).get(tag, tag) if tag in former else tag

    def _load(self, connection: Connection, revision: str) -> Knowledge:
        if (faq_revision := state.get(connection, "faq_revision")) != self._faq_revision:
            self._stored, self._faq_revision = faq.load(connection), faq_revision
            self._index = Index(self._stored.version.faq, drafts.examples(self._stored))
            if self._model:
                self._model.follow_renames(connection)
        labelled, members, model = labels.in_force(connection), roster.load(connection), self._live_model(connection)
        lookup = partial(self._lookups.of, index=self._index, labelled=labelled)
        return Knowledge(revision, self._stored, self._index, self._labels(labelled), members, model, lookup)

    def _labels(self, labelled: Labelled) -> dict[str, str]:
        pairs = [(text, row.tag) for row in labelled for text in (row.text, row.rewording) if text]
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

    def follow_renames(self, connection: Connection) -> None:
        with self._lock:
            if self._model:
                self._model.classifier.names = models.renamed(connection, self._model.version)

    def _open(self, version: int) -> Model | None:
        try:
            return open_model(self._engine, self._settings, version)
        except InputError as error:
            log.error("Model %s cannot be used. %s", version, error)
            return None
