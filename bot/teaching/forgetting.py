"""Erasing a person, withdrawing their consent, and letting old messages expire.

Deleting a row overwrites it, but SQLite leaves stray copies of rows that it once moved, and only rewriting the file
clears those. Replies wait while that is done. So a small file is rewritten at once, and a large one when all is quiet.
"""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import URL, Connection, delete
from sqlalchemy.exc import DatabaseError

from adapters.base import Event
from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings
from bot.store import (
    backup_files,
    consents,
    event_queue,
    messages,
    models,
    questions,
    records,
    state,
    tables,
    team_answers,
)
from bot.store.database import Database
from bot.store.records import HOUR, MINUTE
from bot.training.examples import may_train, unlearn

log = logging.getLogger(__name__)

SMALL_FILE = 50_000_000
"""Bytes that are rewritten in under half a second."""
QUIET = 10 * MINUTE
LONGEST_WAIT = 23 * HOUR
"""A large file is rewritten by then even if the bot is never quiet, since members are promised a day."""

_EXPIRED_AT_ONCE = 2000
"""Few enough that replies do not wait for the transaction."""

_scrubbing = threading.Lock()


class Erasure(NamedTuple):
    messages: int
    retrain: bool
    """A model has learned from them, or may be doing so now."""
    cleared: Literal["now", "soon", "today"]
    """When the last stray copy leaves the database's files."""
    unreached: list[Path]
    """Copies of the database in the data folder that may still hold the person."""


def forget(kb: KnowledgeBase, settings: Settings, person: str, request: Event | None = None) -> Erasure:
    """What the person wrote after the `request` for this still gets its answer."""
    backup_files.remove_abandoned(settings.data_dir)
    # These come first, since after a crash the request is repeated only until the erasure below is committed.
    copies = backup_files.copies_in(settings.data_dir, kb.db)
    unreached = [file for file in copies if not _erase_from_copy(file, settings, person)]
    for file in unreached:
        log.warning("/forget cannot reach %s, which is damaged, read-only or still being written.", file)
    with kb.changing() as connection:
        labelled = [one for one in messages.rows(connection, tables.messages.c.person == person) if one.label]
        event_queue.erase(connection, person, request)
        erased = _erase(connection, settings, person)
        retrain = _is_tainted(connection)
        _note_stray_copies(connection)
    trains = any(message.rewording or may_train(settings, message) for message in labelled)
    retrain = retrain or (trains and kb.db.is_locked("training"))
    cleared = scrub(kb.db, asked=True)
    return Erasure(erased, retrain, "now" if cleared else "soon" if kb.db.size <= SMALL_FILE else "today", unreached)


def scrub(db: Database, *, asked: bool = False) -> bool:
    """Clears what was erased out of the files, and tells whether that is done. If not, a later call does it."""
    with _scrubbing:
        with db.read() as connection:
            note = state.get(connection, "unscrubbed")
            unlearning = bool(note) and (_is_tainted(connection) or db.is_locked("training"))
            quiet = time.time() - event_queue.last_arrival(connection) > QUIET
        if not note or (unlearning and not asked):
            return not note
        overdue = time.time() - _noted_at(note) > LONGEST_WAIT
        if db.size > SMALL_FILE and not (overdue or (quiet and db.rested)):
            if asked:
                db.scrub()
            return False
        if not db.scrub(thoroughly=True):
            return False
        with db.write() as connection:
            # The model that is yet to be replaced will leave stray copies too.
            if state.get(connection, "unscrubbed") == note and not unlearning:
                state.put(connection, "unscrubbed", "")
        return True


def withdraw_consent(kb: KnowledgeBase, settings: Settings, person: str, chat: str) -> bool:
    """Returns whether a retrain is due."""
    with kb.changing() as connection:
        consents.withdraw(connection, person, chat)
        return unlearn(settings, connection)


def expire(db: Database, settings: Settings) -> None:
    backup_files.remove_abandoned(settings.data_dir)
    before = time.time() - settings.keep_days * 24 * HOUR
    deleted = _EXPIRED_AT_ONCE
    while deleted == _EXPIRED_AT_ONCE:
        with db.write() as connection:
            if deleted := messages.expire(connection, before, _EXPIRED_AT_ONCE):
                _note_stray_copies(connection)
        time.sleep(0.01)  # Lets a waiting writer in.
    with db.write() as connection:
        records.expire(connection)
        if event_queue.expire(connection, before):
            _note_stray_copies(connection)
        unlearn(settings, connection)  # Also catches `train_on_messages` being turned off.
    db.scrub()
    scrub(db)


def _erase(connection: Connection, settings: Settings, person: str) -> int:
    """Everything that the database keeps of a person, and how many messages that was."""
    questions.hand_on(connection, person)
    erased = messages.erase(connection, person)
    consents.withdraw(connection, person)
    records.erase(connection, person)
    team_answers.erase(connection, person)
    unlearn(settings, connection)
    return erased


def _erase_from_copy(file: Path, settings: Settings, person: str) -> bool:
    try:
        if backup_files.is_being_made(file):
            return False
        if not backup_files.knows(file, person):
            return True
        with closing(Database(settings.data_dir, URL.create("sqlite", database=str(file)))) as copy:
            with copy.write() as connection:
                event_queue.erase(connection, person)
                _erase(connection, settings, person)
                if connection.execute(delete(tables.models).where(tables.models.c.tainted)).rowcount:
                    state.put(connection, "trained_on", "")
            cleared = copy.scrub(thoroughly=True)
        backup_files.seal(file)
    except (sqlite3.Error, DatabaseError, OSError, UserError):
        return False
    return cleared


def _is_tainted(connection: Connection) -> bool:
    return any(version.tainted for version in models.versions(connection))


def _note_stray_copies(connection: Connection) -> None:
    """The note changes with every erasure, and keeps the time of the first that is not yet cleared."""
    earlier = state.get(connection, "unscrubbed")
    state.put(connection, "unscrubbed", f"{uuid4().hex} {_noted_at(earlier) if earlier else time.time()}")


def _noted_at(note: str) -> float:
    return float(note.partition(" ")[2] or 0)
