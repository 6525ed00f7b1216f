"""Moderators' labels. A message has at most one."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, Row, delete, func, select, update

from bot.store import questions
from bot.store.database import upsert
from bot.store.messages import LABELLED, Message
from bot.store.models import TrainingExample
from bot.store.tables import labels, messages

_ALL = LABELLED.where(labels.c.tag.is_not(None))


def put(
    connection: Connection, message_id: int, tag: str, rewording: str | None, author: str, *, confirmed: bool
) -> None:
    row = {"tag": tag, "rewording": rewording, "author": author, "time": time.time()}
    row |= {"set_aside": False, "rolled_back": False, "confirmed": confirmed}
    statement = upsert(connection, labels).values(message_id=message_id, **row)
    connection.execute(statement.on_conflict_do_update(index_elements=["message_id"], set_=row))


def remove(connection: Connection, message_id: int) -> None:
    connection.execute(delete(labels).where(labels.c.message_id == message_id))


def drop_rewording(connection: Connection, message_id: int) -> None:
    connection.execute(update(labels).where(labels.c.message_id == message_id).values(rewording=None))


def count_of(connection: Connection, tag: str) -> int:
    return connection.execute(select(func.count()).where(labels.c.tag == tag)).scalar_one()


def every(connection: Connection) -> Sequence[Message]:
    """Labelled messages, in the order of their labels."""
    return connection.execute(_ALL.order_by(labels.c.time)).all()


def in_force(connection: Connection) -> Sequence[Row[str, str | None, str]]:
    """The text, rewording and tag of each label that is not set aside, oldest first."""
    statement = select(messages.c.text, labels.c.rewording, labels.c.tag).join_from(labels, messages)
    return connection.execute(statement.where(~labels.c.set_aside).order_by(labels.c.time)).all()


def recent(connection: Connection, limit: int) -> Sequence[Message]:
    return connection.execute(_ALL.order_by(labels.c.time.desc()).limit(limit)).all()


def set_aside_on(connection: Connection, question: str) -> Sequence[Message]:
    doubted = select(labels.c.message_id).where(labels.c.set_aside).correlate(None)
    return [row for row in connection.execute(_ALL.where(messages.c.id.in_(doubted))) if row.question == question]


def set_aside(connection: Connection, ids: Collection[int], *, rolled_back: bool = False) -> None:
    """Keeps labels from training and from direct answers, until a moderator gives them again."""
    _mark(connection, ids, set_aside=True, rolled_back=rolled_back)
    for message_id in ids:
        if message := connection.execute(_ALL.where(messages.c.id == message_id)).first():
            questions.reopen(connection, message, questions.DOUBTED)


def still_labelled(connection: Connection, examples: Collection[TrainingExample]) -> set[int]:
    """The messages whose label is still the one that these examples came from."""
    taught = {(example.message_id, example.tag) for example in examples}
    return {message.id for message in every(connection) if (message.id, message.label) in taught}


def restore(connection: Connection, doubted: Sequence[Message]) -> None:
    _mark(connection, [message.id for message in doubted], set_aside=False)
    for message in doubted:
        questions.close(connection, message.question)


def _mark(connection: Connection, message_ids: Collection[int], **marks: bool) -> None:
    for message_id in message_ids:
        connection.execute(update(labels).where(labels.c.message_id == message_id).values(marks))
