"""Joins a new topic's title to its first message."""

from collections.abc import Sequence
from dataclasses import replace

from adapters.base import Event
from bot.people import conversation_of, person_of
from bot.store import records
from bot.store.database import Database
from bot.store.records import TopicTitle


def remember_title(db: Database, opened: Event) -> None:
    """Someone anonymous who opens a topic is one of the group's admins, and asks nothing."""
    if not opened.sender.anonymous:
        _keep(db, opened, TopicTitle(opened.text))


def with_titles(db: Database, events: Sequence[Event]) -> list[Event]:
    """Only what its opener writes first gets a topic's title, and gets it again if it is answered again."""
    if not (keys := {conversation_of(event) for event in events if event.chat.topic}):
        return list(events)
    with db.read() as connection:
        topics = records.TOPIC_TITLE.get_many(connection, keys)

    def titled(event: Event) -> Event:
        topic = topics.get(conversation_of(event))
        if topic and not topic.first:
            topic = topics[conversation_of(event)] = replace(topic, first=event.id)
            _keep(db, event, topic)
        return event.opening(topic.title) if topic and topic.first == event.id else event

    return [titled(event) for event in events]


def _keep(db: Database, event: Event, topic: TopicTitle) -> None:
    with db.write() as connection:
        records.TOPIC_TITLE.put(connection, topic, conversation_of(event), person=person_of(event))
