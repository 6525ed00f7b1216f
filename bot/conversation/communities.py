"""What happens to a group or server: the bot is added, the group gets a new id, or a topic is opened."""

from collections.abc import Sequence
from dataclasses import replace

from adapters.base import Event, Reply
from bot.conversation import handover
from bot.conversation.access import Access
from bot.i18n import Words, paragraphs
from bot.knowledge.base import KnowledgeBase
from bot.people import conversation_of, join_key, person_of
from bot.platforms import Platforms
from bot.store import consents, messages, records, roster
from bot.store.database import Database
from bot.store.records import TopicTitle


def joined(db: Database, platforms: Platforms, access: Access, event: Event, words: Words) -> list[Reply]:
    welcome = access.is_open(event)
    with db.write() as connection:
        # A platform may report one joining in two ways.
        if not records.JOINED.claim(connection, True, f"{event.platform}:{event.chat.community}"):
            return []
        place = {"title": event.chat.title, "id": event.chat.community, "platform": event.platform}
        records.post_notice(connection, "notice.joined" if welcome else "notice.joined_unlisted", **place)
    if not welcome:
        return []
    how = "joined.privacy_mode" if event.text == "privacy_mode" else "joined.mention"
    return [Reply(paragraphs(words("joined.hello"), words(how, bot=platforms.status(event.platform).username)))]


def moved(kb: KnowledgeBase, event: Event) -> None:
    old, new = event.chat.id, event.text
    with kb.changing() as connection:
        messages.move(connection, event.platform, old, new)
        consents.move(connection, old, new)
        handover.move(connection, event.platform, old, new)
        team = roster.load(connection)
        team.former_ids[new] = old
        team.communities[new] = new
        before, after = join_key(event.platform, old, ""), join_key(event.platform, new, "")
        team.listening = {place.replace(before, after): mode for place, mode in team.listening.items()}
        if (chat := team.moderators_chats.get(event.platform)) and chat.id == old:
            team.moderators_chats[event.platform] = replace(chat, id=new, community=new)
        roster.save(connection, team)


def remember_title(db: Database, opened: Event) -> None:
    """Someone anonymous who opens a topic is one of the group's admins, and asks nothing."""
    if not opened.sender.anonymous:
        _keep_title(db, opened, TopicTitle(opened.text))


def with_titles(db: Database, events: Sequence[Event]) -> list[Event]:
    """A topic's title comes apart from its first message, perhaps before a restart.

    Only what its opener writes first gets the title, and gets it again if it is answered again.
    """
    if not (keys := {conversation_of(event) for event in events if event.chat.topic}):
        return list(events)
    with db.read() as connection:
        topics = records.TOPIC_TITLE.get_many(connection, keys)

    def titled(event: Event) -> Event:
        topic = topics.get(conversation_of(event))
        if topic and not topic.first:
            topic = topics[conversation_of(event)] = replace(topic, first=event.id)
            _keep_title(db, event, topic)
        return event.opening(topic.title) if topic and topic.first == event.id else event

    return [titled(event) for event in events]


def _keep_title(db: Database, event: Event, topic: TopicTitle) -> None:
    with db.write() as connection:
        records.TOPIC_TITLE.put(connection, topic, conversation_of(event), person=person_of(event))
