"""The sources of documents, their pages, and the passages of those."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from bot.store import tallies
from bot.store.database import Database, upsert
from bot.store.messages import Message
from bot.store.tables import document_pages as pages
from bot.store.tables import document_sources as sources
from bot.store.tables import messages, passages

QUOTE = "quote"
"""The decision in the log of a message that got a quote."""

_PASSAGES = select(pages.c.name.label("page"), *passages.c["title", "heading", "link", "text"]).join_from(
    passages, pages
)


def states(connection: Connection) -> dict[str, Row[Any]]:
    """Each source's row by its key, with how many `pages` and `passages` it has."""
    own = pages.c.source == sources.c.key
    counts = (
        select(func.count()).select_from(pages).where(own).scalar_subquery().label("pages"),
        select(func.count()).select_from(passages.join(pages)).where(own).scalar_subquery().label("passages"),
    )
    return {row.key: row for row in connection.execute(select(sources, *counts))}


def last_tries(connection: Connection) -> dict[str, Row[Any]]:
    return {row.key: row for row in connection.execute(select(*sources.c["key", "tried", "error"]))}


def add_source(connection: Connection, key: str) -> None:
    new = upsert(connection, sources).values(key=key, tried=0, indexed=0, error="", skipped={})
    connection.execute(new.on_conflict_do_nothing())


def set_state(connection: Connection, key: str, **values: object) -> None:
    connection.execute(update(sources).where(sources.c.key == key).values(values))


def remove_source(db: Database, key: str) -> None:
    with db.read() as connection:
        names = list(pages_of(connection, key))
    remove_pages(db, key, names)
    with db.write() as connection:
        connection.execute(delete(sources).where(sources.c.key == key))


def pages_of(connection: Connection, source: str) -> dict[str, tuple[str, int]]:
    """By the name of each, its digest and how many passages it has."""
    count = select(func.count()).where(passages.c.page_id == pages.c.id).scalar_subquery()
    rows = connection.execute(select(pages.c.name, pages.c.digest, count).where(pages.c.source == source))
    return {name: (digest, number) for name, digest, number in rows}


def put_page(connection: Connection, source: str, name: str, digest: str, rows: Sequence[Mapping[str, Any]]) -> None:
    connection.execute(delete(pages).where(pages.c.source == source, pages.c.name == name))
    page_id = connection.scalar(insert(pages).values(source=source, name=name, digest=digest).returning(pages.c.id))
    if rows:
        connection.execute(insert(passages), [{**row, "page_id": page_id} for row in rows])


def remove_pages(db: Database, source: str, names: Sequence[str]) -> None:
    """In small steps, so that no reply waits for it."""
    for start in range(0, len(names), 20):
        with db.write() as connection:
            connection.execute(
                delete(pages).where(pages.c.source == source, pages.c.name.in_(names[start : start + 20]))
            )


def vectors(connection: Connection, meanings: Collection[str]) -> dict[str, bytes]:
    rows = connection.execute(select(passages.c.meaning, passages.c.vector).where(passages.c.meaning.in_(meanings)))
    return {row.meaning: row.vector for row in rows}


def version(connection: Connection) -> tuple[int, ...]:
    """Differs whenever a page does: one that changes gets a new id."""
    return tuple(connection.execute(select(func.count(), func.max(pages.c.id))).one())


def every_passage(connection: Connection, source_keys: Collection[str]) -> Iterator[Row[Any]]:
    statement = _PASSAGES.add_columns(passages.c.vector, passages.c.terms).where(pages.c.source.in_(source_keys))
    yield from connection.execute(statement.order_by(passages.c.id).execution_options(yield_per=1000))


def passage(connection: Connection, key: str, source_keys: Collection[str]) -> Row[Any] | None:
    return connection.execute(_PASSAGES.where(passages.c.key == key, pages.c.source.in_(source_keys))).first()


def record_quote(connection: Connection, message: Message, text: str) -> None:
    """For a page that the asker chose. Only their first choice is counted."""
    if message.picked:
        return
    same = messages.c.id == message.id
    if connection.execute(update(messages).where(same, messages.c.decision != QUOTE).values(decision=QUOTE)).rowcount:
        tallies.add(connection, [tallies.Mark(message.time, message.platform, "", ["quoted"])])
    connection.execute(update(messages).where(same).values(reply=text))
