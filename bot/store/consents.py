"""Members' agreement that their messages in a chat may train the model."""

import time

from sqlalchemy import Connection, delete, select

from bot.store.database import upsert
from bot.store.tables import consents


def given(connection: Connection, person: str, chat: str) -> bool:
    return connection.execute(select(consents).filter_by(person=person, chat=chat)).first() is not None


def give(connection: Connection, person: str, chat: str) -> None:
    statement = upsert(connection, consents).values(person=person, chat=chat, time=time.time())
    connection.execute(statement.on_conflict_do_nothing())


def withdraw(connection: Connection, person: str, chat: str | None = None) -> None:
    """In one chat, or in all."""
    theirs = delete(consents).filter_by(person=person)
    connection.execute(theirs if chat is None else theirs.filter_by(chat=chat))


def move(connection: Connection, old: str, new: str) -> None:
    for person in connection.scalars(select(consents.c.person).filter_by(chat=old)).all():
        give(connection, person, new)
        withdraw(connection, person, old)
