"""The one trained reply generator."""

from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from bot.store.tables import generator


def version(connection: Connection) -> str:
    return connection.scalar(select(generator.c.version)) or ""


def archive(connection: Connection) -> bytes:
    return connection.scalar(select(generator.c.archive)) or b""


def replace(connection: Connection, data: bytes) -> None:
    connection.execute(delete(generator))
    connection.execute(insert(generator).values(version=uuid4().hex, archive=data))
