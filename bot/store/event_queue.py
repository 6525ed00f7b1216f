"""The queue of events that were received and not yet answered. Its table is named `inbox`."""

import time
from collections.abc import Collection, Sequence
from hashlib import blake2b
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, bindparam, delete, func, or_, select, update
from sqlalchemy.exc import OperationalError

from adapters.base import Event
from bot.people import conversation_of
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
_FINISH = update(inbox).where(inbox.c.id.in_(bindparam("ids", expanding=True))).values(conversation=None, event=None)


class Entry(NamedTuple):
    id: int
    event: Event
    time: float


def add(connection: Connection, events: Sequence[Event]) -> None:
    """Ignores an event that came before."""
    rows = [
        {
            "key": blake2b(
                f"{event.platform}:{event.chat.id}:{event.kind}:{event.id}".encode(), digest_size=16
            ).hexdigest(),
            "time": time.time(),
            "conversation": conversation_of(event),
            "event": _STORED_EVENT.dump_json(event, exclude_defaults=True).decode(),
        }
        for event in events
    ]
    connection.execute(upsert(connection, inbox).on_conflict_do_nothing(), rows)


def waiting(connection: Connection, conversations: Sequence[str]) -> list[list[Entry]]:
    """The next page of each conversation, oldest first."""
    pages: dict[str, list[Entry]] = {conversation: [] for conversation in conversations}
    for row in connection.execute(_NEXT, {"names": list(conversations)}):
        pages[row.conversation].append(Entry(row.id, _STORED_EVENT.validate_json(row.event), row.time))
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
    connection.execute(update(inbox).where(_WAITING).values(conversation=None, event=None))


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_WAITING)).scalar_one()


def expire(connection: Connection) -> None:
    connection.execute(delete(inbox).where(~_WAITING, inbox.c.time < time.time() - REPEATS_FOR))
