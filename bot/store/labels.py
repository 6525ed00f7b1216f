"""Moderators' labels. A message has at most one."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select, update

from bot.store import questions
from bot.store.database import upsert
from bot.store.messages import LABELLED, Message
from bot.store.models import TrainingExample
from bot.store.tables import labels, messages

_ALL = LABELLED.where(labels.c.tag.is_not(None))
_TICK = 0.001


def put(
    connection: Connection, message_id: int, tag: str, rewording: str | None, author: str, *, confirmed: bool
) -> None:
    # Of two labels the later counts, so time must not run back here when a clock is put right.
    now = max(time.time(), (connection.scalar(select(func.max(labels.c.time))) or 0) + _TICK)
    row = {"tag": tag, "rewording": rewording, "author": author, "time": now, "rival": None, "checked_with": None}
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


def in_force(connection: Connection) -> Sequence[Row[Any]]:
    """The labels that are not set aside, oldest first, with as little of their messages as a search needs."""
    columns = *messages.c["id", "platform", "question", "text"], *labels.c["rewording", "tag", "confirmed"]
    statement = select(*columns).join_from(labels, messages)
    return connection.execute(statement.where(~labels.c.set_aside).order_by(labels.c.time)).all()


def recent(connection: Connection, limit: int) -> Sequence[Message]:
    return connection.execute(_ALL.order_by(labels.c.time.desc()).limit(limit)).all()


def on(connection: Connection, ids: Collection[int]) -> Sequence[Message]:
    return connection.execute(_ALL.where(messages.c.id.in_(ids))).all()


def unchecked(connection: Connection, version: int, among: int) -> Sequence[Message]:
    """Those of the latest labels that have not been checked for slips with this model."""
    latest = select(labels.c.message_id).order_by(labels.c.time.desc()).limit(among).correlate(None)
    due = messages.c.id.in_(latest), ~labels.c.set_aside, labels.c.checked_with.is_distinct_from(version)
    return connection.execute(_ALL.where(*due).order_by(labels.c.time.desc())).all()


def set_rival(connection: Connection, message: Message, rival: str | None, version: int) -> None:
    """A label that has a rival waits in the review queue. Nothing happens if it has changed since it was read."""
    same = labels.c.message_id == message.id, labels.c.time == message.labelled_at, ~labels.c.set_aside
    if connection.execute(update(labels).where(*same).values(rival=rival, checked_with=version)).rowcount:
        if rival and not message.rival:
            questions.reopen(connection, message, questions.DOUBTED)
        elif message.rival and not rival:
            questions.close(connection, message.question)


def doubted_on(connection: Connection, question: str) -> Sequence[Message]:
    """Labels that were set aside, or that have a rival."""
    doubted = select(labels.c.message_id).where(labels.c.set_aside | labels.c.rival.is_not(None)).correlate(None)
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
