"""The changes that led to the FAQ, each with what it touched, before and after."""

import json
import secrets
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from bot.store.faq import WHOLE_FAQ, StoredFaq, read_faq, read_intent, write_faq, write_intent
from bot.store.tables import changes, revisions
from nlp.faq.intents import Intent
from nlp.faq.merging import Version

Source = Literal["chat", "dashboard", "terminal", "file", "import", "export", "assistant", "edit"]
"""`edit` is chat or the dashboard, in changes from before the two were told apart."""

INTENT, SHARED = "intent", "shared"
"""Parts that a revision can be of. Any other is a kind of attached texts."""

_LARGEST_ID = 2**31 - 1


class Editor(NamedTuple):
    person: str
    """Empty where nobody is known, as for a saved file."""
    source: Source


class Revision(NamedTuple):
    intent_id: int
    part: str
    before: str | None
    after: str | None
    heir: int | None = None
    """The intent that this one was merged into, or has been taken out of again."""
    former_tag: str | None = None

    @property
    def tag(self) -> str:
        return read_intent(self.after or self.before).tag

    @property
    def old(self) -> Intent | None:
        return read_intent(self.before) if self.before else None

    @property
    def new(self) -> Intent | None:
        return read_intent(self.after) if self.after else None


@dataclass(frozen=True)
class Change:
    id: int
    time: float
    author: str
    source: Source
    undoes: int | None
    undone: bool
    revisions: Sequence[Revision]


def revisions_between(old: StoredFaq, new: StoredFaq) -> Iterator[Revision]:
    before, after = old.version, new.version
    for key in {**after.intents, **before.intents}:
        if (was := before.intents.get(key)) != (now := after.intents.get(key)):
            heir = new.merged_into.get(key) or old.merged_into.get(key)
            former_tag = was.tag if was and (now.tag != was.tag if now else heir) else None
            yield Revision(key, INTENT, write_intent(was), write_intent(now), heir, former_tag)
    if before.shared != after.shared:
        yield Revision(WHOLE_FAQ, SHARED, write_faq(before.shared), write_faq(after.shared))
    for place in {**after.attached, **before.attached}:
        texts = [json.dumps(side.attached.get(place, ()), ensure_ascii=False) for side in (before, after)]
        if texts[0] != texts[1]:
            yield Revision(*place, texts[0], texts[1])


def side_of(touched: Iterable[Revision], side: Literal["before", "after"], rest: Version) -> Version:
    """`rest`, with what these revisions touched as it was before or after them. Of several, the last counts."""
    intents, shared, attached = dict(rest.intents), rest.shared, dict(rest.attached)
    for (key, part), text in {revision[:2]: getattr(revision, side) for revision in touched}.items():
        if part == SHARED:
            shared = read_faq(text)
        elif part != INTENT:
            attached[key, part] = tuple(json.loads(text))
        elif text:
            intents[key] = read_intent(text)
        else:
            intents.pop(key, None)
    return Version(intents, shared, {place: texts for place, texts in attached.items() if texts})


def add(
    connection: Connection, by: Editor, touched: Sequence[Revision], undoes: int | None, moves: Sequence[object]
) -> Change:
    change = Change(last_id(connection) + 1, time.time(), by.person, by.source, undoes, False, touched)
    row = {name: value for name, value in vars(change).items() if name != "revisions"}
    connection.execute(insert(changes), row | {"mark": secrets.token_hex(8), "moves": moves})
    connection.execute(insert(revisions), [revision._asdict() | {"change_id": change.id} for revision in touched])
    undone = True
    while undoes:  # Undoing an undo puts the change before it back in force, and so on.
        marking = update(changes).where(changes.c.id == undoes).values(undone=undone)
        undoes, undone = connection.scalar(marking.returning(changes.c.undoes)), not undone
    return change


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(changes.c.id))) or 0


def get(connection: Connection, number: int) -> Change | None:
    return next(iter(_read(connection, 1, changes.c.id == number)), None) if 0 < number <= _LARGEST_ID else None


def latest(connection: Connection, limit: int, below: int = 0, of: Collection[int] = ()) -> list[Change]:
    """Newest first. With `of`, only what touched these intents."""
    conditions = [changes.c.id < min(below, _LARGEST_ID)] if below > 0 else []
    if not of:
        return _read(connection, limit, *conditions)
    touching = changes.c.id.in_(select(revisions.c.change_id).where(revisions.c.intent_id.in_(of)))
    return [
        replace(change, revisions=[revision for revision in change.revisions if revision.intent_id in of])
        for change in _read(connection, limit, touching, *conditions)
    ]


def moves_of(connection: Connection, number: int) -> list[Any]:
    return list(connection.execute(select(changes.c.moves).where(changes.c.id == number)).scalar_one())


def last_mark(connection: Connection) -> str:
    """Names the FAQ's present version. Unlike a number, it means nothing in another database or after a restore."""
    return connection.scalar(select(changes.c.mark).order_by(changes.c.id.desc()).limit(1)) or ""


def marked(connection: Connection, mark: str) -> int:
    """The change with this mark, or 0."""
    return connection.scalar(select(func.max(changes.c.id)).where(changes.c.mark == mark)) or 0


def sources_since(connection: Connection, number: int) -> set[Source]:
    return set(connection.scalars(select(changes.c.source).where(changes.c.id > number).distinct()))


def version_after(connection: Connection, now: StoredFaq, number: int) -> Version:
    """The FAQ as a file would have held it just after a change."""
    later = select(*revisions.c[Revision._fields]).where(revisions.c.change_id > number)
    rows = connection.execute(later.order_by(revisions.c.change_id.desc()))
    then = side_of((Revision(*row) for row in rows), "before", now.version)
    return Version({key: then.intents[key] for key in now.tags if key in then.intents}, then.shared)


def _read(connection: Connection, limit: int, *conditions: ColumnElement[bool]) -> list[Change]:
    columns = changes.c["id", "time", "author", "source", "undoes", "undone"]
    rows = connection.execute(select(*columns).where(*conditions).order_by(changes.c.id.desc()).limit(limit)).all()
    touched: dict[int, list[Revision]] = {row.id: [] for row in rows}
    statement = select(revisions.c.change_id, *revisions.c[Revision._fields]).where(revisions.c.change_id.in_(touched))
    for number, *revision in connection.execute(statement.order_by(revisions.c.intent_id)):
        touched[number].append(Revision(*revision))
    return [Change(**row._asdict(), revisions=touched[row.id]) for row in rows]
