"""One running Myna: what every front works through."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from bot.conversation.actions import Actions
from bot.conversation.responses import Rotation
from bot.conversation.small_talk import SmallTalk
from bot.i18n import Catalogue, Words
from bot.knowledge.base import KnowledgeLoader
from bot.knowledge.snapshot import Knowledge
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import state
from bot.store.database import Database


class Myna:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings.locales)
        self.db = Database(settings.data_dir, settings.database_url.get_secret_value())
        self.platforms = Platforms()
        self.actions = Actions(settings.actions, settings.conversation.action_seconds)
        self.rotation = Rotation()
        self.small_talk = SmallTalk(self.db, settings)
        self.training = threading.Lock()
        """Held from before a training process starts until its result is told."""
        self._loader = KnowledgeLoader(settings.model)
        self._loading = threading.Lock()
        self._knowledge: Knowledge | None = None

    @property
    def knowledge(self) -> Knowledge:
        """Read it once for a piece of work: it is replaced whole, never changed."""
        return self._knowledge or self.refresh()

    @property
    def team_words(self) -> Words:
        return self.catalogue.words([self.knowledge.roster.language])

    def refresh(self) -> Knowledge:
        """Takes up what this or any other process has changed."""
        with self._loading, self.db.read() as connection:
            revision = state.get(connection, "revision")
            if self._knowledge is None or self._knowledge.revision != revision:
                self._knowledge = self._loader.load(connection, revision)
            return self._knowledge

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction that changes what the bot knows, here at once and in other processes soon after."""
        with self.db.write() as connection:
            state.announce_change(connection)
            yield connection
        if self._knowledge:
            self.refresh()

    def close(self) -> None:
        self.platforms.close()
        self.db.close()
