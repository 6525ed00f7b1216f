"""The review queue: distinct questions that wait for a label."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, case, delete, func, select, text, update

from bot.store.database import upsert
from bot.store.messages import LABELLED, Message
from bot.store.tables import messages, questions

Question = Message
"""The question's latest message, with `asked`, `priority`, `raised`, `worth` and `topic`."""

DOUBTED = 100.0
"""What a label that is in doubt adds to its question's priority. It puts the question before all others."""

_OPEN = LABELLED.add_columns(*questions.c["asked", "priority", "raised", "worth", "topic"]).join(
    questions, questions.c.message_id == messages.c.id
)
# Literal, or the database would not see that its partial indexes apply.
_RAISED, _PLANNED = text("raised > 0"), text("worth >= 0")


class Asking(NamedTuple):
    """What one event adds to a question's row."""

    question: str
    message_id: int
    priority: float
    missed: bool
    asked: int = 1
    raised: float = 0


def add(connection: Connection, askings: Sequence[Asking]) -> None:
    if not askings:
        return
    statement = upsert(connection, questions)
    new = statement.excluded
    sums = {name: questions.c[name] + new[name] for name in ("asked", "priority", "raised")}
    # A label that was set aside stays on its card, where a moderator can confirm it.
    doubted = (questions.c.raised >= DOUBTED) & (new.raised < DOUBTED)
    shown = case((doubted, questions.c.message_id), else_=new.message_id)
    changes = {**sums, "worth": questions.c.worth + new.priority, "message_id": shown, "missed": new.missed}
    # In one order, so that two processes cannot deadlock.
    rows = [asking._asdict() for asking in sorted(askings)]
    connection.execute(statement.on_conflict_do_update(index_elements=["question"], set_=changes), rows)


def reopen(connection: Connection, message: Message, priority: float) -> None:
    """Puts a message's question into the queue, or further up in it."""
    asked = 0 if is_open(connection, message.question) else times_asked(connection, message.question)
    missed = message.decision != "answer" or message.helped is False
    add(connection, [Asking(message.question, message.id, priority, missed, asked, raised=priority)])


def close(connection: Connection, question: str) -> None:
    connection.execute(delete(questions).where(questions.c.question == question))


def is_open(connection: Connection, question: str) -> bool:
    return connection.scalar(select(questions.c.asked).where(questions.c.question == question)) is not None


def is_missed(connection: Connection, question: str) -> bool:
    return bool(connection.scalar(select(questions.c.missed).where(questions.c.question == question)))


def times_asked(connection: Connection, question: str) -> int:
    return connection.execute(select(func.count()).where(messages.c.question == question)).scalar_one()


def people_asking(connection: Connection, keys: Collection[str]) -> int:
    people = select(func.count(messages.c.person.distinct())).where(messages.c.question.in_(keys))
    return connection.execute(people).scalar_one()


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(questions)).scalar_one()


def newest(connection: Connection) -> int:
    return connection.scalar(select(func.max(questions.c.message_id))) or 0


def foremost(connection: Connection, limit: int) -> Sequence[Question]:
    """By the priorities that they gathered when they were asked."""
    return _rows(connection, _highest(questions.c.priority, limit))


def worthiest(connection: Connection, limit: int) -> Sequence[Question]:
    """Labels that were set aside, then by worth, or by priority where a question has no worth yet."""
    raised, planned = _highest(questions.c.raised, limit), _highest(questions.c.worth, limit)
    rows = _rows(connection, raised.where(_RAISED), planned.where(_PLANNED), _highest(questions.c.priority, limit))
    return sorted(rows, key=lambda row: (row.raised < DOUBTED, -(row.priority if row.worth is None else row.worth)))[
        :limit
    ]


def helped_picks(connection: Connection) -> Sequence[Message]:
    """Messages of waiting questions whose askers picked a suggestion and said that it helped, oldest first."""
    waiting = select(questions.c.question).where(_RAISED, questions.c.raised < DOUBTED)
    picks = messages.c.question.in_(waiting), messages.c.picked.is_not(None), messages.c.helped
    return connection.execute(LABELLED.where(*picks).order_by(messages.c.id)).all()


def set_worths(connection: Connection, gains: Mapping[str, float]) -> None:
    """A question's worth is its gain and what feedback has added. Other questions lose theirs."""
    connection.execute(update(questions).where(_PLANNED).values(worth=None))
    _set_each(connection, gains, worth=questions.c.raised + bindparam("value"))


def misses(connection: Connection, limit: int) -> Sequence[Question]:
    """Unanswered questions: the most asked, then the newest."""
    missed = select(questions.c.message_id).where(questions.c.missed == True)  # noqa: E712
    rows = _rows(connection, missed.order_by(questions.c.asked.desc(), questions.c.message_id.desc()).limit(limit))
    return sorted(rows, key=lambda row: (-row.asked, -row.id))


def among(connection: Connection, keys: Collection[str]) -> Sequence[Question]:
    return _rows(connection, select(questions.c.message_id).where(questions.c.question.in_(keys))) if keys else []


def in_topics(connection: Connection) -> Sequence[Question]:
    return _rows(connection, select(questions.c.message_id).where(questions.c.topic > 0))


def set_topics(connection: Connection, topics: Mapping[str, int]) -> None:
    connection.execute(update(questions).where(questions.c.topic > 0).values(topic=None))
    _set_each(connection, topics, topic=bindparam("value"))


def hand_on(connection: Connection, person: str) -> None:
    """Before a person's messages are erased, lets other people's messages stand for the questions they share."""
    theirs = select(messages.c.question).where(messages.c.person == person)
    others = messages.c.question == questions.c.question, messages.c.person != person
    latest = select(func.max(messages.c.id)).where(*others).scalar_subquery()
    asked = select(func.count()).where(*others).scalar_subquery()
    shared = update(questions).where(questions.c.question.in_(theirs), latest.is_not(None))
    connection.execute(shared.values(message_id=latest, asked=asked))


def _highest(column: ColumnElement[float], limit: int) -> Select[int]:
    return select(questions.c.message_id).order_by(column.desc()).limit(limit)


def _rows(connection: Connection, *selections: Select[int]) -> Sequence[Question]:
    ids = {message_id for selection in selections for message_id in connection.scalars(selection)}
    return sorted(connection.execute(_OPEN.where(messages.c.id.in_(ids))), key=lambda row: (-row.priority, row.id))


def _set_each(connection: Connection, values: Mapping[str, float], **change: ColumnElement[Any]) -> None:
    if values:
        statement = update(questions).where(questions.c.question == bindparam("key")).values(change)
        connection.execute(statement, [{"key": key, "value": value} for key, value in sorted(values.items())])
