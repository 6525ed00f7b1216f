"""The review queue: distinct questions that wait for a label."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Select, bindparam, delete, func, select, update

from bot.store.database import upsert
from bot.store.messages import LABELLED, Message
from bot.store.tables import messages, questions

Question = Message
"""The question's latest message, with `asked`, `priority` and `topic`."""

_OPEN = LABELLED.add_columns(questions.c.asked, questions.c.priority, questions.c.topic).join(
    questions, questions.c.message_id == messages.c.id
)


class Asking(NamedTuple):
    """What one event adds to a question's row."""

    question: str
    message_id: int
    priority: float
    missed: bool
    asked: int = 1


def add(connection: Connection, askings: Sequence[Asking]) -> None:
    if not askings:
        return
    statement = upsert(connection, questions)
    new = statement.excluded
    sums = {name: questions.c[name] + new[name] for name in ("asked", "priority")}
    changes = {**sums, "message_id": new.message_id, "missed": new.missed}
    # In one order, so that two processes cannot deadlock.
    rows = [asking._asdict() for asking in sorted(askings)]
    connection.execute(statement.on_conflict_do_update(index_elements=["question"], set_=changes), rows)


def reopen(connection: Connection, message: Message, priority: float) -> None:
    """Puts a message's question into the queue, or further up in it."""
    asked = 0 if is_open(connection, message.question) else times_asked(connection, message.question)
    missed = message.decision != "answer" or message.helped is False
    add(connection, [Asking(message.question, message.id, priority, missed, asked)])


def close(connection: Connection, question: str) -> None:
    connection.execute(delete(questions).where(questions.c.question == question))


def is_open(connection: Connection, question: str) -> bool:
    return connection.scalar(select(questions.c.asked).where(questions.c.question == question)) is not None


def times_asked(connection: Connection, question: str) -> int:
    return connection.execute(select(func.count()).where(messages.c.question == question)).scalar_one()


def people_asking(connection: Connection, keys: Collection[str]) -> int:
    people = select(func.count(messages.c.person.distinct())).where(messages.c.question.in_(keys))
    return connection.execute(people).scalar_one()


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(questions)).scalar_one()


def foremost(connection: Connection, limit: int) -> Sequence[Question]:
    return _rows(connection, select(questions.c.message_id).order_by(questions.c.priority.desc()).limit(limit))


def misses(connection: Connection, limit: int, since: float = 0) -> Sequence[Question]:
    """Unanswered questions that were asked since a time: the most asked, then the newest."""
    first = connection.scalar(select(messages.c.id).where(messages.c.time >= since).order_by(messages.c.time).limit(1))
    if first is None:
        return []
    missed = select(questions.c.message_id).where(questions.c.missed == True, questions.c.message_id + 0 >= first)  # noqa: E712
    rows = _rows(connection, missed.order_by(questions.c.asked.desc(), questions.c.message_id.desc()).limit(limit))
    return sorted(rows, key=lambda row: (-row.asked, -row.id))


def in_topics(connection: Connection) -> Sequence[Question]:
    return _rows(connection, select(questions.c.message_id).where(questions.c.topic > 0))


def set_topics(connection: Connection, topics: Mapping[str, int]) -> None:
    connection.execute(update(questions).where(questions.c.topic > 0).values(topic=None))
    if topics:
        statement = update(questions).where(questions.c.question == bindparam("key")).values(topic=bindparam("number"))
        connection.execute(statement, [{"key": key, "number": number} for key, number in topics.items()])


def hand_on(connection: Connection, person: str) -> None:
    """Before a person's messages are erased, lets other people's messages stand for the questions they share."""
    theirs = select(messages.c.question).where(messages.c.person == person)
    others = messages.c.question == questions.c.question, messages.c.person != person
    latest = select(func.max(messages.c.id)).where(*others).scalar_subquery()
    asked = select(func.count()).where(*others).scalar_subquery()
    shared = update(questions).where(questions.c.question.in_(theirs), latest.is_not(None))
    connection.execute(shared.values(message_id=latest, asked=asked))


def _rows(connection: Connection, ids: Select[int]) -> Sequence[Question]:
    chosen = _OPEN.where(messages.c.id.in_(connection.scalars(ids).all()))
    return sorted(connection.execute(chosen), key=lambda row: (-row.priority, row.id))
