"""Model versions, what each learned from, and the embeddings that speed up the next."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, Row, bindparam, delete, insert, select, update

from bot.store import faq
from bot.store.database import Database
from bot.store.tables import archives, embeddings, models, training_examples
from nlp.faq.intents import Example

KEPT = 5
"""Versions that are kept, the live one included."""

_PART = 500_000
_WHOLE = models.c.state != "partial"

Version = Row[Any]


class TrainingExample(NamedTuple):
    """An example, and where it came from: a labelled message, or else the FAQ."""

    text: str
    tag: str
    message_id: int | None = None
    reworded: bool = False

    @property
    def drafted(self) -> bool:
        """A draft is stored as a rewording that belongs to no message."""
        return self.reworded and not self.message_id

    @property
    def pair(self) -> Example:
        return Example(self.text, self.tag)


def versions(connection: Connection) -> Sequence[Version]:
    """Newest first."""
    return connection.execute(select(models).where(_WHOLE).order_by(models.c.id.desc())).all()


def servable(connection: Connection) -> list[Version]:
    """The live version, then the older ones that a rollback would go through."""
    return [version for version in versions(connection) if version.state != "undone"]


def archive(connection: Connection, version: int) -> bytes:
    parts = select(archives.c.archive).where(archives.c.model_id == version).order_by(archives.c.part)
    return b"".join(connection.scalars(parts))


def examples_of(connection: Connection, version: int | None, *conditions: ColumnElement[bool]) -> list[TrainingExample]:
    """Under today's tags."""
    columns = (training_examples.c[name] for name in TrainingExample._fields)
    rows = connection.execute(
        select(*columns)
        .where(training_examples.c.model_id == version, *conditions)
        .order_by(training_examples.c.position)
    )
    names = renamed(connection, version)
    return [TrainingExample(text, names.get(tag, tag), *origin) for text, tag, *origin in rows.all()]


def renamed(connection: Connection, version: int | None) -> dict[str, str]:
    """Today's tag for each one that has changed since a version was trained."""
    return faq.tags_now(connection, connection.scalar(select(models.c.intent_ids).where(models.c.id == version)) or {})


def labelled_examples(connection: Connection) -> Sequence[Row[Any]]:
    """Every version's examples that came from a message."""
    return connection.execute(select(training_examples).where(training_examples.c.message_id > 0)).all()


def stage(db: Database, data: bytes, author: str, report: Mapping[str, Any], intent_ids: Mapping[str, int]) -> int:
    """Stores a version that nobody sees until it is published. The caller holds the training lock."""
    with db.write() as connection:
        row = {"time": time.time(), "author": author, "state": "partial", "tainted": False, "report": report}
        row["intent_ids"] = intent_ids
        version: int = connection.execute(insert(models).values(row).returning(models.c.id)).scalar_one()
    starts = enumerate(range(0, len(data), _PART))
    rows = ({"model_id": version, "part": part, "archive": data[start : start + _PART]} for part, start in starts)
    _gently(db, (insert(archives).values(row) for row in rows))
    return version


def publish(connection: Connection, version: int, learned: Sequence[TrainingExample]) -> None:
    """Makes a staged version live, drops the tainted, and leaves the oldest to `prune`."""
    connection.execute(update(models).where(models.c.state == "live").values(state="old"))
    connection.execute(update(models).where(models.c.id == version).values(state="live"))
    rows = [{"model_id": version, "position": place, **example._asdict()} for place, example in enumerate(learned)]
    connection.execute(insert(training_examples), rows)
    connection.execute(delete(models).where(models.c.tainted))
    kept = [old.id for old in servable(connection)][:KEPT]
    connection.execute(update(models).where(models.c.id.not_in(kept)).values(state="partial"))


def prune(db: Database) -> None:
    """Deletes what `publish` let go, and what a crash left half written. The caller holds the training lock."""
    with db.read() as connection:
        parts = connection.execute(select(archives.c.model_id, archives.c.part).join(models).where(~_WHOLE)).all()
    _gently(db, [*(delete(archives).filter_by(**part._asdict()) for part in parts), delete(models).where(~_WHOLE)])


def step_back(connection: Connection, previous: int) -> None:
    connection.execute(update(models).where(models.c.id > previous, _WHOLE).values(state="undone"))
    connection.execute(update(models).where(models.c.id == previous).values(state="live"))


def unlearn(connection: Connection, forbidden: Collection[Row[Any]]) -> None:
    """Erases examples and drops the versions that learned them. The live one stays, tainted, until it is replaced."""
    for example in forbidden:
        connection.execute(delete(training_examples).filter_by(model_id=example.model_id, position=example.position))
    learners = models.c.id.in_({example.model_id for example in forbidden})
    connection.execute(update(models).where(learners).values(tainted=True))
    connection.execute(delete(models).where(models.c.tainted, models.c.state != "live"))


def cached_embeddings(connection: Connection) -> dict[str, bytes]:
    return {row.key: row.vector for row in connection.execute(select(embeddings))}


def cache_embeddings(connection: Connection, wanted: Mapping[str, bytes]) -> None:
    """Makes the cache hold these and no others."""
    stored = set(connection.scalars(select(embeddings.c.key)))
    if stale := [{"stale": key} for key in stored - wanted.keys()]:
        connection.execute(delete(embeddings).where(embeddings.c.key == bindparam("stale")), stale)
    if new := [{"key": key, "vector": wanted[key]} for key in wanted.keys() - stored]:
        connection.execute(insert(embeddings), new)


def _gently(db: Database, statements: Iterable[Executable]) -> None:
    for statement in statements:
        with db.write() as connection:
            connection.execute(statement)
        time.sleep(0.008)  # SQLite's waiting writers poll, and need a gap to get in.
