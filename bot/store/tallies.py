"""Daily counts of questions, answers and feedback."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import Connection, Row, func, select

from bot.store.database import upsert
from bot.store.tables import tallies

Count = Literal["asked", "answered", "helped", "wrong", "shadowed", "quoted", "quote_helped", "quote_wrong"]
COUNTS: tuple[Count, ...] = get_args(Count)


class Mark(NamedTuple):
    time: float
    platform: str
    intent: str
    counts: Sequence[Count]


def add(connection: Connection, marks: Iterable[Mark]) -> None:
    cells: defaultdict[tuple[date, str, str], Counter[str]] = defaultdict(Counter)
    for mark in marks:
        cells[date.fromtimestamp(mark.time), mark.platform, mark.intent].update(mark.counts)
    if not cells:
        return
    statement = upsert(connection, tallies)
    sums = {name: tallies.c[name] + statement.excluded[name] for name in COUNTS}
    rows = [
        {"day": day, "platform": platform, "intent": intent, **{name: counts[name] for name in COUNTS}}
        for (day, platform, intent), counts in sorted(cells.items())
    ]
    connection.execute(statement.on_conflict_do_update(index_elements=["day", "platform", "intent"], set_=sums), rows)


def totals(connection: Connection, since: date, *by: Literal["day", "platform", "intent"]) -> Sequence[Row[Any]]:
    """The sum of each count since a day, in one row or grouped."""
    groups = [tallies.c[name] for name in by]
    sums = [func.coalesce(func.sum(tallies.c[name]), 0).label(name) for name in COUNTS]
    return connection.execute(select(*groups, *sums).where(tallies.c.day >= since).group_by(*groups)).all()


def busiest_intents(connection: Connection, since: date, limit: int) -> Sequence[tuple[str, int]]:
    answers = func.sum(tallies.c.answered)
    statement = select(tallies.c.intent, answers).where(tallies.c.day >= since, tallies.c.answered > 0)
    rows = connection.execute(
        statement.group_by(tallies.c.intent).order_by(answers.desc(), tallies.c.intent).limit(limit)
    )
    return [(intent, count) for intent, count in rows]
