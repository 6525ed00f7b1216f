"""Labelled messages as the frozen encoder reads them. They are members' data, and go with their labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from sqlalchemy import Connection, Row, delete, select
from sqlalchemy.exc import IntegrityError

from bot.store.database import Database, upsert
from bot.store.tables import label_vectors, messages

_PAGE = 500


def ids(connection: Connection, spaces: Collection[str]) -> set[int]:
    return set(connection.scalars(select(label_vectors.c.message_id).where(label_vectors.c.space.in_(spaces))))


def rows(connection: Connection, wanted: Sequence[int], spaces: Collection[str]) -> Iterator[Row[int, str, bytes]]:
    for start in range(0, len(wanted), _PAGE):
        page = label_vectors.c.message_id.in_(wanted[start : start + _PAGE])
        yield from connection.execute(select(label_vectors).where(page, label_vectors.c.space.in_(spaces)))


def add(db: Database, vectors: Mapping[int, tuple[str, bytes]]) -> None:
    """Adds none if one of the labels has been erased meanwhile. The others are encoded again when they are needed."""
    added = [{"message_id": number, "space": space, "vector": vector} for number, (space, vector) in vectors.items()]
    with suppress(IntegrityError), db.write() as connection:
        connection.execute(upsert(connection, label_vectors).on_conflict_do_nothing(), added)


def drop_unused(db: Database, spaces: Collection[str], platforms: Collection[str]) -> None:
    """Those of other spaces, and of messages from these platforms."""
    theirs = select(messages.c.id).where(
        messages.c.id == label_vectors.c.message_id, messages.c.platform.in_(platforms)
    )
    unused = label_vectors.c.space.not_in(spaces) | theirs.exists()
    with db.read() as connection:
        found = connection.scalar(select(label_vectors.c.message_id).where(unused).limit(1))
    if found:
        with db.write() as connection:
            connection.execute(delete(label_vectors).where(unused))
