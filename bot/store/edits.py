"""The history of changes made to the FAQ in chat or the dashboard."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Row, func, insert, select, update

from bot.store.tables import edits

Kind = Literal["create", "remove", "add_patterns", "remove_patterns", "responses", "title"]


@dataclass(frozen=True)
class Edit:
    tag: str
    kind: Kind
    texts: tuple[str, ...] = ()
    language: str = ""


def add(connection: Connection, batch: Sequence[Edit], author: str) -> int:
    """Stores edits as one change, and returns its number."""
    change = (connection.scalar(select(func.max(edits.c.change))) or 0) + 1
    shared = {"change": change, "time": time.time(), "author": author, "state": "active"}
    connection.execute(insert(edits), [asdict(edit) | shared for edit in batch])
    return change


def active(connection: Connection) -> dict[int, Edit]:
    """By id, oldest first."""
    rows = connection.execute(select(edits).where(edits.c.state == "active").order_by(edits.c.id))
    return {row.id: Edit(row.tag, row.kind, tuple(row.texts), row.language) for row in rows}


def history(connection: Connection, limit: int, tag: str | None = None) -> Sequence[Row[Any]]:
    """Newest first."""
    statement = select(edits) if tag is None else select(edits).where(edits.c.tag == tag)
    return connection.execute(statement.order_by(edits.c.id.desc()).limit(limit)).all()


def undo(connection: Connection, change: int) -> Sequence[Row[Any]]:
    """Returns the edits that were still in force."""
    statement = update(edits).where(edits.c.change == change, edits.c.state == "active").values(state="undone")
    return connection.execute(statement.returning(edits)).all()


def overrule(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(update(edits).where(edits.c.id.in_(ids)).values(state="overruled"))
