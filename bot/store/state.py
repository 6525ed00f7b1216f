"""Single values that last."""

from typing import Literal
from uuid import uuid4

from sqlalchemy import Connection, select

from bot.store.database import upsert
from bot.store.peers import notify_of_change
from bot.store.tables import state

Key = Literal[
    "revision",
    "faq",  # the intents file as it was last read or written; the next three belong to it
    "faq_digest",
    "faq_time",
    "faq_ids",
    "faq_shared",  # what the FAQ holds beside its intents
    "faq_revision",
    "unscrubbed",
    "roster",
    "trained_on",
    "last_report",
]


def get(connection: Connection, key: Key) -> str:
    return connection.scalar(select(state.c.value).where(state.c.key == key)) or ""


def put(connection: Connection, key: Key, value: str) -> None:
    statement = upsert(connection, state).values(key=key, value=value)
    connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_={"value": value}))


def announce_change(connection: Connection) -> None:
    """Tells every process to reload. Done first in a transaction, its row lock also puts changes in single file."""
    put(connection, "revision", uuid4().hex)
    notify_of_change(connection)
