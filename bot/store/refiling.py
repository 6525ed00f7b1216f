"""Labels, logged messages and counts are filed under an intent's tag. Here they follow it to another."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, case, delete, update

from bot.store.database import upsert
from bot.store.tables import labels, messages, tallies
from bot.store.tallies import COUNTS

_FILED = {
    "labels": (labels, labels.c.tag, labels.c.message_id),
    "guesses": (messages, messages.c.intent, messages.c.id),
    "picks": (messages, messages.c.picked, messages.c.id),
}


class Moved(NamedTuple):
    """What went from one tag to another, so that it can go back."""

    ids: Mapping[str, Sequence[int]]
    counts: Sequence[Mapping[str, Any]] = ()


def rename(connection: Connection, names: Mapping[str, str]) -> None:
    """All at once, so that two intents can swap their tags."""
    if not names:
        return
    for table, tag, _ in _FILED.values():
        connection.execute(update(table).where(tag.in_(names)).values({tag: case(dict(names), value=tag)}))
    for new, counts in [(new, _take_counts(connection, old)) for old, new in names.items()]:
        _add_counts(connection, new, counts)


def move_all(connection: Connection, old: str, new: str) -> Moved:
    ids = {
        name: list(connection.scalars(update(table).where(tag == old).values({tag: new}).returning(key)))
        for name, (table, tag, key) in _FILED.items()
    }
    _add_counts(connection, new, counts := _take_counts(connection, old))
    return Moved(ids, counts)


def move(connection: Connection, what: Moved, old: str, new: str) -> None:
    """Leaves a label alone that has been given another tag meanwhile."""
    for name, ids in what.ids.items():
        table, tag, key = _FILED[name]
        if ids:
            statement = update(table).where(key == bindparam("row"), tag == old).values({tag: new})
            connection.execute(statement, [{"row": row} for row in ids])
    _add_counts(connection, old, [{**row, **{name: -row[name] for name in COUNTS}} for row in what.counts])
    _add_counts(connection, new, what.counts)


def _take_counts(connection: Connection, tag: str) -> list[dict[str, Any]]:
    taken = delete(tallies).where(tallies.c.intent == tag).returning(*tallies.c[("day", "platform", *COUNTS)])
    return [row._asdict() | {"day": row.day.isoformat()} for row in connection.execute(taken)]


def _add_counts(connection: Connection, tag: str, counts: Sequence[Mapping[str, Any]]) -> None:
    if counts:
        statement = upsert(connection, tallies)
        sums = {name: tallies.c[name] + statement.excluded[name] for name in COUNTS}
        adding = statement.on_conflict_do_update(index_elements=["day", "platform", "intent"], set_=sums)
        connection.execute(adding, [{**row, "intent": tag, "day": date.fromisoformat(row["day"])} for row in counts])
