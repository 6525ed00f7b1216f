"""Generated replies, for private messages that no intent fits."""

from __future__ import annotations

import logging
import threading
from typing import TYPE_CHECKING

from bot.errors import UserError
from bot.i18n import Words
from bot.store import generator as stored
from bot.store.database import Database
from nlp import InputError

if TYPE_CHECKING:
    from bot.settings import Settings
    from nlp.generator.replying import Generator

log = logging.getLogger(__name__)

MOST_AT_ONCE = 8
"""Beyond it a message gets the usual "I don't know", so that chatter cannot take the threads that answers need."""


def load_generator(db: Database, settings: Settings) -> Generator:
    with db.read() as connection:
        packed = stored.archive(connection)
    if not packed:
        raise UserError("There is no reply generator yet. Train one with `myna generator train FILE`.")
    # ONNX Runtime is slow to import.
    from nlp.generator.archive import Archive
    from nlp.generator.replying import Generator

    return Generator(Archive.unpack(packed), settings.model.encoder)


class SmallTalk:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self.enabled = settings.generator.enabled
        self._generator: Generator | None = None
        self._version: str | None = None
        self._loading = threading.Lock()
        self._places = threading.BoundedSemaphore(MOST_AT_ONCE)

    def refresh(self) -> None:
        """Takes up a newly trained generator. The last one replies meanwhile, and stays if the new one is unfit."""
        if not self.enabled:
            return
        with self._loading:
            with self._db.read() as connection:
                version = stored.version(connection)
            if version != self._version:
                try:
                    self._generator = load_generator(self._db, self._settings)
                except (UserError, InputError) as error:
                    log.warning("%s", error)
                self._version = version

    def reply(self, text: str, words: Words) -> str:
        if not self._places.acquire(blocking=False):
            return words("answer.unknown")
        try:
            if not self._generator:
                self.refresh()
            said = self._generator.reply(text) if self._generator else ""
        finally:
            self._places.release()
        return words("answer.generated", reply=said) if said else words("answer.unknown")
