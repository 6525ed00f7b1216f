"""Messages that are answered after their time: late, after an outage, or for the second time, after a crash."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from adapters.base import Event
from bot.conversation.turns import Turn
from bot.people import join_key, person_of
from bot.store import records
from bot.store.records import Dialog
from bot.store.tables import messages

LATE_SECONDS = 10 * 60

_KEY = messages.c.platform, messages.c.chat, messages.c.event
_LOGGED = select(*_KEY, messages.c.reply).where(*(part.in_(bindparam(part.name, expanding=True)) for part in _KEY))


class Replay(NamedTuple):
    """A message that was logged before a crash, and whose reply may not have left."""

    dialog: Dialog
    """As the message found it then."""
    reply: str | None
    """None if there was none, or if an action had yet to give it."""

    def of(self, turn: Turn) -> Turn:
        """The turn with its logged words. An action that has run does not run again, and its own cooldown is no bar."""
        if self.reply is None:
            return turn
        outcome = "answered" if turn.outcome in ("silent", "left") else turn.outcome
        return replace(turn, outcome=outcome, text=self.reply, action=None)


def is_late(event: Event, received: float = 0) -> bool:
    """By the platform's time for it, else by when it was `received`."""
    since = event.written or received
    return bool(since) and time.time() - since > LATE_SECONDS


def find(connection: Connection, events: Sequence[Event]) -> list[Replay | None]:
    keys = [_key(event) for event in events]
    wanted = {part.name: list({key[place] for key in keys}) for place, part in enumerate(_KEY)}
    replies = {tuple(key): reply for *key, reply in connection.execute(_LOGGED, wanted)}
    dialogs = records.DIALOG_BEFORE.get_many(connection, [join_key(*key) for key in replies]) if replies else {}
    return [Replay(dialogs.get(join_key(*key), Dialog()), replies[key]) if key in replies else None for key in keys]


def remember(connection: Connection, event: Event, before: Dialog) -> None:
    """Keeps the dialog that a message found, which its own turn and later ones may change."""
    if before != Dialog():
        records.DIALOG_BEFORE.put(connection, before, join_key(*_key(event)), person=person_of(event))


def _key(event: Event) -> tuple[str, str, str]:
    return event.platform, event.chat.id, event.id
