"""Joins a new Telegram topic's title to its first message, which comes apart from it, perhaps after a restart."""

from collections.abc import Sequence

from adapters.base import Event
from bot.people import conversation_of, person_of
from bot.store import memory
from bot.store.database import Database

_KEPT_FOR = 24 * 3600
"""As long as Telegram keeps a message for a bot that is off."""


def remember_title(db: Database, opened: Event) -> None:
    """Someone anonymous who opens a topic is one of the group's admins, and asks nothing."""
    if not opened.sender.anonymous:
        _keep(db, opened, {"title": opened.text, "first": ""})


def with_titles(db: Database, events: Sequence[Event]) -> list[Event]:
    """Only what its opener writes first gets a topic's title, and gets it again if it is answered again."""
    if not (keys := {_key(event) for event in events if event.chat.topic}):
        return list(events)
    with db.read() as connection:
        topics = memory.recall(connection, keys)

    def titled(event: Event) -> Event:
        topic = topics.get(_key(event))
        if topic and not topic["first"]:
            topic["first"] = event.id
            _keep(db, event, topic)
        return event.opening(topic["title"]) if topic and topic["first"] == event.id else event

    return [titled(event) for event in events]


def _keep(db: Database, event: Event, topic: dict[str, str]) -> None:
    with db.write() as connection:
        memory.put(connection, _key(event), topic, seconds=_KEPT_FOR, person=person_of(event))


def _key(event: Event) -> str:
    return f"title:{conversation_of(event)}"
