"""The queue of events that were received and not yet answered. Its table is named `inbox`."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, bindparam, delete, func, or_, select, update
from sqlalchemy.exc import OperationalError

from adapters.base import Event
from bot.people import conversation_of, join_key, person_of, split_person
from bot.store.database import is_outage, upsert
from bot.store.tables import inbox

PAGE = 32
"""The most events of one conversation that are held in memory."""

REPEATS_FOR = 2 * 24 * 3600
"""A platform may offer an unconfirmed event again for a day."""

_STORED_EVENT = TypeAdapter(Event)
_WAITING = inbox.c.conversation.is_not(None)
_place = func.row_number().over(partition_by=inbox.c.conversation, order_by=inbox.c.id).label("place")
_ranked = select(inbox.c.id, _place).where(_WAITING, inbox.c.conversation.in_(bindparam("names", expanding=True)))
_first = _ranked.subquery()
_NEXT = select(inbox).where(inbox.c.id.in_(select(_first.c.id).where(_first.c.place <= PAGE))).order_by(inbox.c.id)
_DONE = update(inbox).where(_WAITING).values(conversation=None, event=None)
_FINISH = _DONE.where(inbox.c.id.in_(bindparam("ids", expanding=True)))


_ERASED = ""
"""In place of an event whose sender has been forgotten. An answered one has NULL."""
_ERASED_AMONG = select(inbox.c.key, inbox.c.event == _ERASED).where(inbox.c.key.in_(bindparam("keys", expanding=True)))


class Entry(NamedTuple):
    id: int
    event: Event
    time: float
    lane: str


def add(connection: Connection, events: Sequence[Event], lanes: Sequence[str] = ()) -> None:
    """Ignores an event that came before. Each waits in its lane, whose name is or starts with its conversation's."""
    rows = [
        {"key": _key(event), "time": time.time(), "conversation": lane, "event": _stored(event)}
        for event, lane in zip(events, lanes or map(conversation_of, events), strict=True)
    ]
    connection.execute(upsert(connection, inbox).on_conflict_do_nothing(), rows)


def waiting(connection: Connection, conversations: Sequence[str]) -> list[list[Entry]]:
    """The next page of each conversation, oldest first."""
    pages: dict[str, list[Entry]] = {conversation: [] for conversation in conversations}
    for row in connection.execute(_NEXT, {"names": list(conversations)}):
        pages[row.conversation].append(
            Entry(row.id, _STORED_EVENT.validate_json(row.event), row.time, row.conversation)
        )
    return [pages[conversation] for conversation in conversations]


def conversations(connection: Connection, platforms: Collection[str], limit: int) -> list[str]:
    """Those that have an event waiting."""
    ours = or_(False, *(inbox.c.conversation.startswith(f"{platform}:") for platform in platforms))
    return list(connection.scalars(select(inbox.c.conversation).where(_WAITING, ours).distinct().limit(limit)))


def finish(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(_FINISH, {"ids": list(ids)})


def drop_unreadable(connection: Connection, conversations: Sequence[str]) -> int:
    """Gives up the events that `waiting` fails on, and returns how many there were."""

    def readable(number: int) -> bool:
        try:
            _STORED_EVENT.validate_json(connection.scalar(select(inbox.c.event).where(inbox.c.id == number)) or "")
        except (ValidationError, OperationalError) as error:
            if is_outage(error):
                raise
            return False
        return True

    ids = connection.scalars(select(inbox.c.id).where(inbox.c.conversation.in_(conversations))).all()
    unreadable = [number for number in ids if not readable(number)]
    finish(connection, unreadable)
    return len(unreadable)


def abandon(connection: Connection) -> None:
    connection.execute(_DONE)


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_WAITING)).scalar_one()


def last_arrival(connection: Connection) -> float:
    return connection.scalar(select(inbox.c.time).order_by(inbox.c.id.desc()).limit(1)) or 0


def erase(connection: Connection, person: str, request: Event | None = None) -> None:
    """Drops what a person sent before the `request` to forget them, and their words where others' events quote them."""
    theirs = [inbox.c.conversation.startswith(f"{join_key(*split_person(person))}:", autoescape=True)]
    if request and (number := connection.scalar(select(inbox.c.id).where(inbox.c.key == _key(request)))):
        finish(connection, [number])
        theirs.append(inbox.c.id < number)
    connection.execute(_DONE.where(*theirs).values(event=_ERASED))
    for row in connection.execute(select(inbox).where(_WAITING, inbox.c.event.contains('"quoted"'))).all():
        with suppress(ValidationError):  # It is dropped when its turn comes.
            event = _STORED_EVENT.validate_json(row.event)
            if (cleaned := _without_quotes_of(person, event)) != event:
                connection.execute(update(inbox).where(inbox.c.id == row.id).values(event=_stored(cleaned)))


def erased(connection: Connection, events: Sequence[Event]) -> list[bool]:
    """Whether each was erased after it was read. Until the transaction ends, no other can be."""
    keys = [_key(event) for event in events]
    found = {key for key, gone in connection.execute(_ERASED_AMONG.with_for_update(), {"keys": keys}) if gone}
    return [key in found for key in keys]


def expire(connection: Connection, before: float) -> int:
    """Also gives up and counts the events from `before` a time, as of a platform that is no longer served."""
    connection.execute(delete(inbox).where(~_WAITING, inbox.c.time < time.time() - REPEATS_FOR))
    return connection.execute(_DONE.where(inbox.c.time < before)).rowcount


def _key(event: Event) -> str:
    return blake2b(f"{event.platform}:{event.chat.id}:{event.kind}:{event.id}".encode(), digest_size=16).hexdigest()


def _stored(event: Event) -> str:
    return _STORED_EVENT.dump_json(event, exclude_defaults=True).decode()


def _without_quotes_of(person: str, event: Event) -> Event:
    quoted = event.quoted
    return replace(event, quoted=_without_quotes_of(person, quoted) if quoted and person_of(quoted) != person else None)
