"""Erasing a person, withdrawing their consent, and letting old messages expire."""

import threading
import time
from typing import NamedTuple
from uuid import uuid4

from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings
from bot.store import consents, event_queue, messages, questions, records, state
from bot.store.database import Database
from bot.training.examples import unlearn

_EXPIRED_AT_ONCE = 2000
"""Few enough that replies do not wait for the transaction."""

_scrubbing = threading.Lock()


class Erasure(NamedTuple):
    messages: int
    retrain: bool
    """A model learned from them, so a retrain is due."""


def forget(kb: KnowledgeBase, settings: Settings, person: str) -> Erasure:
    with kb.changing() as connection:
        questions.hand_on(connection, person)
        erased = messages.erase(connection, person)
        consents.withdraw(connection, person)
        records.erase(connection, person)
        retrain = unlearn(settings, connection)
        state.put(connection, "unscrubbed", uuid4().hex)
    scrub(kb.db)
    return Erasure(erased, retrain)


def scrub(db: Database) -> None:
    """Clears what was erased out of the files. If a backup or a crash gets in the way, a later call does it."""
    with _scrubbing:
        with db.read() as connection:
            erasure = state.get(connection, "unscrubbed")
        if erasure and db.scrub(thoroughly=True):
            with db.write() as connection:
                if state.get(connection, "unscrubbed") == erasure:
                    state.put(connection, "unscrubbed", "")


def withdraw_consent(kb: KnowledgeBase, settings: Settings, person: str, chat: str) -> bool:
    """Returns whether a retrain is due."""
    with kb.changing() as connection:
        consents.withdraw(connection, person, chat)
        return unlearn(settings, connection)


def expire(db: Database, settings: Settings) -> None:
    before = time.time() - settings.keep_days * 24 * 3600
    deleted = _EXPIRED_AT_ONCE
    while deleted == _EXPIRED_AT_ONCE:
        with db.write() as connection:
            deleted = messages.expire(connection, before, _EXPIRED_AT_ONCE)
        time.sleep(0.01)  # Lets a waiting writer in.
    with db.write() as connection:
        records.expire(connection)
        event_queue.expire(connection)
        unlearn(settings, connection)  # Also catches `train_on_messages` being turned off.
