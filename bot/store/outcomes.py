"""Which logged questions got their answer, and which did not."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select, text, update

from bot.store import tallies
from bot.store.documents import QUOTE
from bot.store.tables import messages, questions

# Literal, or the database would not see that its partial index applies.
UNANSWERED = text("NOT answered")


class Miss(NamedTuple):
    text: str
    asked: int
    """How often it went unanswered."""
    decision: str


def count_answer(connection: Connection, message_id: int, tags: Sequence[str], *, whole: bool) -> None:
    """For an answer that came later than its question, on whose day it counts. No question is answered twice."""
    marking = update(messages).where(messages.c.id == message_id, UNANSWERED).values(answered=whole)
    if row := connection.execute(marking.returning(messages.c.time, messages.c.platform)).first():
        tallies.add(connection, [tallies.Mark(row.time, row.platform, tag, ["answered"]) for tag in tags])


def prompted(connection: Connection, person: str, chat: str, since: float) -> int | None:
    """The person's last question that the bot understood and has yet to answer, as it asked them for a slot."""
    understood = or_(messages.c.decision == "answer", messages.c.picked.is_not(None))
    theirs = messages.c.person == person, messages.c.chat == chat, messages.c.time >= since
    latest: int | None = connection.scalar(
        select(func.max(messages.c.id)).where(*theirs, understood, ~messages.c.answered)
    )
    return latest


def misses(connection: Connection, limit: int, since: float) -> list[Miss]:
    """The questions that most often went unanswered since a time, among those that still wait for a label."""
    # As an expression, or SQLite would read the whole log in the order of its questions.
    question = messages.c.question.concat(text("''")).label("question")
    counted = (
        select(question, func.count().label("times"), func.max(messages.c.id).label("latest"))
        .where(UNANSWERED, messages.c.time >= since, messages.c.decision != QUOTE)
        .group_by(question.element)
        .subquery()
    )
    top = (
        select(counted.c.latest, counted.c.times)
        .join(questions, questions.c.question == counted.c.question)
        .order_by(counted.c.times.desc(), counted.c.latest.desc())
        .limit(limit)
        .subquery()
    )
    shown = select(messages.c.text, top.c.times, messages.c.decision).join(top, top.c.latest == messages.c.id)
    return [Miss(*row) for row in connection.execute(shown.order_by(top.c.times.desc(), top.c.latest.desc()))]
