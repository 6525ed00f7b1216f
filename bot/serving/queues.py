"""Where events wait between their arrival and their answer. The methods block, and take a batch at a time."""

import itertools
import logging
import threading
import time
from collections.abc import Sequence

from adapters.base import Event
from bot.commands.privacy import is_erasure
from bot.conversation.replays import is_late
from bot.people import conversation_of
from bot.store import event_queue
from bot.store.database import Database, is_outage
from bot.store.event_queue import Entry

log = logging.getLogger(__name__)


def lane_of(event: Event) -> str:
    """An event waits behind those of its conversation. In a group, /forget and late questions wait apart."""
    conversation = conversation_of(event)
    if is_erasure(event) and not event.chat.private:
        return f"{conversation}:forget"
    # A topic's first message must follow its title.
    backlog = event.kind == "message" and not event.chat.private and not event.chat.topic and is_late(event)
    return f"{conversation}:late" if backlog else conversation


class StoredQueue:
    """For the platforms. It outlasts a crash, and on PostgreSQL every process serves it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.shared = db.shared

    def add(self, events: Sequence[Event]) -> list[str]:
        """Returns each one's lane."""
        lanes = [lane_of(event) for event in events]
        with self._db.write() as connection:
            event_queue.add(connection, events, lanes)
        return lanes

    def waiting(self, conversations: Sequence[str]) -> list[list[Entry]]:
        try:
            with self._db.read() as connection:
                return event_queue.waiting(connection, conversations)
        except Exception as error:
            if is_outage(error):
                raise
        with self._db.write() as connection:
            dropped = event_queue.drop_unreadable(connection, conversations)
            log.error("Dropped stored events that cannot be read: %s.", dropped)
            return event_queue.waiting(connection, conversations)

    def finish(self, ids: Sequence[int]) -> list[None]:
        with self._db.write() as connection:
            event_queue.finish(connection, ids)
        return [None] * len(ids)


class MemoryQueue:
    """For the terminal, whose lines must reach no other process and no later session."""

    shared = False

    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}
        self._ids = itertools.count(1)
        self._lock = threading.Lock()

    def add(self, events: Sequence[Event]) -> list[str]:
        with self._lock:
            entries = [Entry(next(self._ids), event, time.time(), lane_of(event)) for event in events]
            self._entries |= {entry.id: entry for entry in entries}
        return [entry.lane for entry in entries]

    def waiting(self, conversations: Sequence[str]) -> list[list[Entry]]:
        with self._lock:
            entries = list(self._entries.values())
        return [[entry for entry in entries if entry.lane == name] for name in conversations]

    def finish(self, ids: Sequence[int]) -> list[None]:
        with self._lock:
            for number in ids:
                self._entries.pop(number, None)
        return [None] * len(ids)
