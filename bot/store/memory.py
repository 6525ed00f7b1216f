"""Values that expire, shared by all processes and kept across a restart."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, or_, select

from bot.store.database import upsert
from bot.store.tables import memory

_RECALL = select(memory.c.key, memory.c.value).where(
    memory.c.key.in_(bindparam("keys", expanding=True)), memory.c.expires > bindparam("now")
)


def recall(connection: Connection, keys: Collection[str]) -> dict[str, Any]:
    return {row.key: row.value for row in connection.execute(_RECALL, {"keys": list(keys), "now": time.time()})}


def get(connection: Connection, key: str) -> Any:
    return recall(connection, [key]).get(key)


def put(connection: Connection, key: str, value: Any, *, seconds: float, person: str = "") -> None:
    """`person` is whom the value is about, so that /forget can erase it."""
    _write(connection, key, value, seconds, person, None)


def claim(connection: Connection, key: str, *, seconds: float, person: str = "", renew: bool = False) -> bool:
    """Takes a key that nobody holds, atomically. With `renew`, its holder may take it again."""
    free = memory.c.expires <= time.time()
    return _write(connection, key, True, seconds, person, or_(free, memory.c.person == person) if renew else free)


def pop(connection: Connection, key: str) -> Any:
    row = connection.execute(delete(memory).where(memory.c.key == key).returning(memory)).first()
    return row.value if row and row.expires > time.time() else None


def under(connection: Connection, prefix: str, *, other_than: str | None = None) -> list[str]:
    """The keys that start with a prefix, those that expire first leading."""
    wanted = [memory.c.key.startswith(prefix, autoescape=True), memory.c.expires > time.time()]
    wanted += [memory.c.person != other_than] if other_than else []
    return list(connection.scalars(select(memory.c.key).where(*wanted).order_by(memory.c.expires)))


def erase(connection: Connection, person: str) -> None:
    connection.execute(delete(memory).where(memory.c.person == person))


def expire(connection: Connection) -> None:
    connection.execute(delete(memory).where(memory.c.expires <= time.time()))


def _write(
    connection: Connection, key: str, value: Any, seconds: float, person: str, where: ColumnElement[bool] | None
) -> bool:
    row = {"value": value, "person": person, "expires": time.time() + seconds}
    statement = upsert(connection, memory).values(key=key, **row)
    changing = statement.on_conflict_do_update(index_elements=["key"], set_=row, where=where)
    return connection.scalar(changing.returning(memory.c.key)) is not None
