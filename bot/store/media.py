"""The database's copies of the answers' pictures and files, by their names inside `media/`."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from bot.store.database import upsert
from bot.store.tables import media


def get(connection: Connection, name: str) -> bytes | None:
    data: bytes | None = connection.scalar(select(media.c.data).where(media.c.name == name))
    return data


def put(connection: Connection, name: str, data: bytes, time: float, *, only_if_newer: bool = False) -> None:
    row = {"data": data, "time": time}
    statement = upsert(connection, media).values(name=name, **row)
    newer = media.c.time < time if only_if_newer else None
    connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_=row, where=newer))


def names(connection: Connection) -> Collection[str]:
    return set(connection.scalars(select(media.c.name)))
