"""Writing to the moderators and the admins unasked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from adapters.base import Chat, Person, Reply
from adapters.registry import PLATFORMS
from bot.i18n import Catalogue, Words
from bot.knowledge.base import KnowledgeBase
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store.records import Posted


class Told(NamedTuple):
    messages: Sequence[Posted]
    """Empty if nobody could be told."""
    whole: bool
    """Someone got all of it, with its files."""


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

    def tell_moderators(self, platform: str, reply: Reply, *, ping: bool = False, under: Sequence[Posted] = ()) -> Told:
        """In their chat on this platform, else on another, else to the admins. It replies to one of `under`."""
        chats = self._kb.current.roster.moderators_chats
        for where in sorted(chats, key=lambda other: other != platform):
            role = role_to_ping(self._settings, where) if ping else ""
            if (told := self._tell(where, chats[where], replace(reply, ping_role=role), under)).messages:
                return told
        return self.tell_admins(reply, under)

    def tell_admins(self, reply: Reply, under: Sequence[Posted] = ()) -> Told:
        """Privately, on every connected platform."""
        told = [
            self._tell(name, Person(admin), reply, under)
            for name, listed in self._settings.platforms.items()
            if name in self._platforms.adapters
            for admin in listed.admins
        ]
        return Told([posted for each in told for posted in each.messages], any(each.whole for each in told))

    def _tell(self, platform: str, to: Chat | Person, reply: Reply, under: Sequence[Posted]) -> Told:
        there = (each.message.id for each in under if (each.platform, each.message.chat.id) == (platform, to.id))
        sent, whole = self._platforms.post(platform, to, reply, next(there, ""))
        return Told([Posted(platform, message) for message in sent], whole)


def role_to_ping(settings: Settings, platform: str) -> str:
    """The role that hears of a hand-over, if any."""
    roles = PLATFORMS[platform].moderator_roles(settings.platforms[platform])
    return roles[0] if settings.conversation.ping_moderators and roles else ""
