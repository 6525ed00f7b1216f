"""What the processes on one PostgreSQL know of each other, through its advisory locks and notifications.

The locks belong to a session, so whatever ends a process also frees them.
"""

import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Engine, func, select, text

CHANGES, CONVERSATIONS = "myna_changes", "myna_conversations"
"""The channels."""

_PRESENCE, _CONVERSATION = 0x4D796E00, 0x4D796E01
"""The first halves of the locks' keys."""

_LOCKS = 2048
"""PostgreSQL has room for about 6,400 locks in all, so conversations share these. One that shares a busy lock is
answered by the process that has it."""

_SILENT_SECONDS = 10
"""After which the server ends the session of a process that is frozen or cut off."""

_COUNT = text(
    f"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = {_PRESENCE} AND objsubid = 2 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_KEYS = "unnest(CAST(:keys AS integer[])) WITH ORDINALITY AS wanted(key, place) ORDER BY place"
_TAKE = text(f"SELECT pg_try_advisory_lock({_CONVERSATION}, key) FROM {_KEYS}")
_FREE = text(f"SELECT pg_advisory_unlock({_CONVERSATION}, key) FROM {_KEYS}")
_PASS_ON = text(f"SELECT pg_notify('{CONVERSATIONS}', name) FROM unnest(CAST(:names AS text[])) AS name")


class Wish(NamedTuple):
    conversation: str
    to: Literal["take", "take_or_pass_on", "free"]


class Peers:
    def __init__(self, engine: Engine, lost: Callable[[], object]) -> None:
        """`lost` is called when the session has ended, and its locks with it."""
        self._engine, self._lost = engine, lost
        self._connection: Connection | None = None
        self._held: set[str] = set()
        self._using = threading.Lock()

    def count(self) -> int:
        """This process included. Asking also keeps the session alive."""
        with self._session() as connection:
            return serving(connection)

    def grant(self, wishes: Sequence[Wish]) -> list[bool]:
        """Whether this process has each conversation afterwards. The last wish for one counts."""
        last = dict(wishes)
        with self._session() as connection:
            if done := [name for name, to in last.items() if to == "free" and name in self._held]:
                connection.execute(_FREE, _keys(done))
                self._held.difference_update(done)
            if wanted := [name for name, to in last.items() if to != "free" and name not in self._held]:
                taken = connection.scalars(_TAKE, _keys(wanted))
                self._held.update(name for name, ours in zip(wanted, taken, strict=True) if ours)
            if theirs := [name for name in wanted if name not in self._held and last[name] == "take_or_pass_on"]:
                connection.execute(_PASS_ON, {"names": theirs})
            return [wish.conversation in self._held for wish in wishes]

    def listen(self) -> Iterator[tuple[str, str] | None]:
        """Each notification's channel and payload, and None once a second."""
        with self._own_connection() as connection:
            connection.exec_driver_sql(f"LISTEN {CHANGES}; LISTEN {CONVERSATIONS}")
            driver: Any = connection.connection.dbapi_connection
            while True:
                yield None
                try:
                    yield from ((note.channel, note.payload) for note in driver.notifies(timeout=1))
                except driver.OperationalError:
                    connection.invalidate()
                    return

    def leave(self) -> None:
        with self._using:
            self._end_session()

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        with self._using:
            try:
                if not self._connection:
                    self._connection = self._own_connection()
                    self._connection.exec_driver_sql(f"SET idle_session_timeout = '{_SILENT_SECONDS}s'")
                    self._connection.execute(select(func.pg_advisory_lock_shared(_PRESENCE, 0)))
                yield self._connection
            except Exception:
                if self._connection:
                    self._end_session()
                    self._lost()
                raise

    def _end_session(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection.close()
        self._connection = None
        self._held.clear()

    def _own_connection(self) -> Connection:
        connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        connection.detach()
        return connection


def serving(connection: Connection) -> int:
    """How many processes serve this database."""
    return int(connection.execute(_COUNT).scalar_one())


def notify_of_change(connection: Connection) -> None:
    """It is delivered when the transaction commits."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"NOTIFY {CHANGES}")


def _keys(conversations: Sequence[str]) -> dict[str, list[int]]:
    """A session may take one lock many times, and has it until it frees it as often."""
    return {"keys": [zlib.crc32(name.encode()) % _LOCKS for name in conversations]}
