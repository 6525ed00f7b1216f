"""The log of messages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from operator import itemgetter
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, select, update

from bot.store.database import upsert
from bot.store.tables import consents, labels, messages
from nlp.text import normalise

Mode = Literal["asked", "overheard", "shadow"]
Message = Row[Any]
"""A row of `LABELLED`."""

LARGEST_ID = 2**63 - 1

CONSENTED = exists().where(
    consents.c.person == messages.c.person, consents.c.chat == messages.c.chat, ~messages.c.forwarded
)
"""Nobody can agree for the author of a message that they forward."""
LABELLED = select(
    messages,
    labels.c.tag.label("label"),
    labels.c.rewording,
    labels.c.set_aside,
    labels.c.confirmed,
    labels.c.rolled_back,
    labels.c.rival,
    labels.c.checked_with,
    labels.c.author.label("labelled_by"),
    labels.c.time.label("labelled_at"),
    CONSENTED.label("consented"),
).select_from(messages.outerjoin(labels))
"""Messages, each with its label and whether its author agreed to training."""

_SHOWN = (
    *("id", "time", "platform", "mode", "text", "intent", "confidence", "decision", "reply"),
    *("label", "rewording", "helped", "model_version"),
)
_shown_of = itemgetter(*map(LABELLED.selected_columns.keys().index, _SHOWN))


@dataclass(frozen=True)
class NewMessage:
    time: float
    platform: str
    chat: str
    event: str
    person: str
    by_team: bool
    mode: Mode
    text: str
    question: str
    intent: str
    confidence: float
    decision: str
    reply: str | None
    model_version: int | None
    forwarded: bool = False
    answered: bool | None = None


def question_of(text: str) -> str:
    return blake2b((normalise(text) or text).encode(), digest_size=12).hexdigest()


def add(connection: Connection, batch: Sequence[NewMessage]) -> list[tuple[int, bool]]:
    """Each message's id, and whether it is new. One that is answered again after a crash is logged once."""
    key = messages.c.platform, messages.c.chat, messages.c.event
    statement = upsert(connection, messages).on_conflict_do_nothing().returning(messages.c.id, *key)
    added = {tuple(row[1:]): row.id for row in connection.execute(statement, [vars(message) for message in batch])}

    def identify(message: NewMessage) -> tuple[int, bool]:
        if number := added.get((message.platform, message.chat, message.event)):
            return number, True
        same = select(messages.c.id).filter_by(platform=message.platform, chat=message.chat, event=message.event)
        return connection.execute(same).scalar_one(), False

    return [identify(message) for message in batch]


def get(connection: Connection, message_id: int) -> Message | None:
    if not 0 < message_id <= LARGEST_ID:
        return None
    return connection.execute(LABELLED.where(messages.c.id == message_id)).first()


def first_in(connection: Connection, platform: str, chat: str, event: str | None) -> Message | None:
    """The message of that event, or with none, the chat's first."""
    there = [messages.c.platform == platform, messages.c.chat == chat, *([messages.c.event == event] if event else [])]
    return connection.execute(LABELLED.where(*there).order_by(messages.c.time).limit(1)).first()


def matching(
    connection: Connection,
    *,
    search: str = "",
    platform: str | None = None,
    unanswered: bool = False,
    unlabelled: bool = False,
) -> list[ColumnElement[bool]]:
    """Conditions for `latest` and `rows`. A message must have every word of the search."""
    filters = (
        (platform, messages.c.platform == platform),
        (unanswered, messages.c.decision != "answer"),
        (unlabelled, labels.c.tag.is_(None)),
    )
    words = [_holds(connection, word) for word in search.split()]
    return words + [condition for given, condition in filters if given]


def latest(connection: Connection, limit: int, *conditions: ColumnElement[bool]) -> Sequence[Message]:
    """Newest first."""
    return connection.execute(LABELLED.where(*conditions).order_by(messages.c.id.desc()).limit(limit)).all()


def exchange(connection: Connection, person: str, chat: str, limit: int) -> Sequence[Message]:
    """A person's last messages in a chat, oldest first."""
    return latest(connection, limit, messages.c.person == person, messages.c.chat == chat)[::-1]


def rows(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Message]:
    """Oldest first, without holding them all in memory."""
    statement = LABELLED.where(*conditions).order_by(messages.c.id)
    yield from connection.execute(statement.execution_options(yield_per=2000))


def record(message: Message) -> dict[str, Any]:
    """A message as `myna log` and exports show it."""
    shown = dict(zip(_SHOWN, _shown_of(message), strict=True))
    shown["time"] = datetime.fromtimestamp(shown["time"], UTC).isoformat(timespec="seconds")
    return shown


def written_by_members(connection: Connection, texts: Sequence[str]) -> set[str]:
    """Members' messages that normalise like one of these texts."""
    found: set[str] = set()
    theirs = select(messages.c.text).where(~messages.c.by_team)
    for start in range(0, len(texts) if connection.scalar(theirs.limit(1)) else 0, 5000):
        questions = [question_of(text) for text in texts[start : start + 5000]]
        found.update(connection.scalars(theirs.where(messages.c.question.in_(questions)).distinct()))
    return found


def count_from(connection: Connection, person: str) -> int:
    return connection.execute(select(func.count()).where(messages.c.person == person)).scalar_one()


def set_reply(connection: Connection, message_id: int, reply: str) -> None:
    connection.execute(update(messages).where(messages.c.id == message_id).values(reply=reply))


def set_once(connection: Connection, message_id: int, column: Literal["helped", "picked"], value: object) -> bool:
    """False if the value was given before, as on a double tap."""
    unset = messages.c.id == message_id, messages.c[column].is_(None)
    return connection.execute(update(messages).where(*unset).values({column: value})).rowcount > 0


def erase(connection: Connection, person: str) -> int:
    return connection.execute(delete(messages).where(messages.c.person == person)).rowcount


def expire(connection: Connection, before: float, limit: int) -> int:
    """Deletes up to `limit` unlabelled messages from before a time."""
    old = select(messages.c.id).where(messages.c.time < before, ~exists().where(labels.c.message_id == messages.c.id))
    return connection.execute(delete(messages).where(messages.c.id.in_(old.limit(limit).correlate(None)))).rowcount


def move(connection: Connection, platform: str, old: str, new: str) -> None:
    """Follows a group to its new id, where message numbers start again."""
    there = messages.c.platform == platform, messages.c.chat == old
    connection.execute(update(messages).where(*there).values(chat=new, event=f"{old}:" + messages.c.event))


def _holds(connection: Connection, word: str) -> ColumnElement[bool]:
    """In any letter case. LIKE is the quicker, but knows only ASCII's cases in SQLite and in PostgreSQL's C locale."""
    sqlite = connection.dialect.name == "sqlite"
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in word):
        escaped = "".join(f"/{letter}" if letter in "/%_" else letter for letter in word)
        return (messages.c.text.like if sqlite else messages.c.text.ilike)(f"%{escaped}%", escape="/")
    if sqlite:
        pattern = "".join(_either_case(letter) or (f"[{letter}]" if letter in "*?[" else letter) for letter in word)
        return messages.c.text.bool_op("GLOB")(f"*{pattern}*")
    return messages.c.text.regexp_match("".join(_either_case(letter) or re.escape(letter) for letter in word))


def _either_case(letter: str) -> str:
    """Empty for a character that has no other case."""
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 else ""
