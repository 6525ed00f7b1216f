"""Writing to the moderators and the admins unasked, and handing a member over to them while the bot keeps quiet."""

from dataclasses import replace
from typing import Literal

from adapters.base import Event, Person, Reply
from adapters.markup import plain
from adapters.registry import PLATFORMS
from bot.buttons import button
from bot.i18n import Catalogue, Words, lines, shorten
from bot.knowledge.base import KnowledgeBase
from bot.people import person_of
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import messages, records

_QUOTED = 4


class Team:
    def __init__(self, kb: KnowledgeBase, settings: Settings, platforms: Platforms, catalogue: Catalogue) -> None:
        self._kb = kb
        self._settings = settings
        self._platforms = platforms
        self._catalogue = catalogue

    @property
    def words(self) -> Words:
        """In the language that the team has chosen."""
        return self._catalogue.words([self._kb.current.roster.language])

    def tell_moderators(self, platform: str, reply: Reply, *, ping: bool = False) -> bool:
        """In their chat on this platform, else on another, else to the admins. Returns whether anyone was told."""
        chats = self._kb.current.roster.moderators_chats
        for where in sorted(chats, key=lambda other: other != platform):
            roles = PLATFORMS[where].moderator_roles(self._settings.platforms[where])
            role = roles[0] if ping and roles else ""
            if self._platforms.send(where, chats[where], replace(reply, ping_role=role)):
                return True
        return self.tell_admins(reply)

    def tell_admins(self, reply: Reply) -> bool:
        """Privately, on every connected platform. Returns whether anyone was told."""
        connected = [
            (name, listed) for name, listed in self._settings.platforms.items() if name in self._platforms.adapters
        ]
        told = [
            self._platforms.send(name, Person(admin), reply) for name, listed in connected for admin in listed.admins
        ]
        return any(told)

    def hand_over(self, event: Event, note: str = "") -> Literal["told", "waiting", "nobody"]:
        person, seconds = person_of(event), self._settings.conversation.human_minutes * 60
        with self._kb.db.write() as connection:
            name = event.sender.name or event.sender.id
            if not records.HANDOVER.claim(connection, name, person, person=person, seconds=seconds):
                return "waiting"
            exchange = messages.exchange(connection, person, event.chat.id, _QUOTED)
        words = self.words
        place = event.chat.title or words("human.in_group" if event.chat.community else "human.in_private")
        told: list[str] = [
            words("human.notice", name=event.sender.name, id=event.sender.id, platform=event.platform, place=place)
        ]
        for message in exchange:
            told.append(words("human.said", text=shorten(message.text, 300)))
            told.append(words("human.replied", text=shorten(plain(message.reply))) if message.reply else "")
        told.append(words("human.said", text=shorten(note, 500)) if note else "")
        notice = Reply(lines(told), [[button(words("human.release"), "release", event.platform, event.sender.id)]])
        if self.tell_moderators(event.platform, notice, ping=self._settings.conversation.ping_moderators):
            return "told"
        self.release(person)
        return "nobody"

    def release(self, person: str) -> str | None:
        """Returns the person's name, if they were waiting."""
        with self._kb.db.write() as connection:
            return records.HANDOVER.pop(connection, person)

    def waiting(self) -> dict[str, str]:
        """Names by person."""
        with self._kb.db.read() as connection:
            return records.HANDOVER.get_many(connection, records.HANDOVER.holders(connection))
