"""Being added to a group or server, and following a group to its new id."""

from dataclasses import replace

from adapters.base import Event, Reply
from bot.conversation import handover
from bot.conversation.access import Access
from bot.i18n import Words, paragraphs
from bot.knowledge.base import KnowledgeBase
from bot.people import join_key
from bot.platforms import Platforms
from bot.store import consents, messages, records, roster
from bot.store.database import Database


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
