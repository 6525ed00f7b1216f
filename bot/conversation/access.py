"""Where the bot serves, and what it hears."""

from adapters.base import Event, Person
from adapters.registry import PLATFORMS
from bot.knowledge.base import KnowledgeBase
from bot.people import TERMINAL, Role, conversation_of, person_of, split_person
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import records
from bot.store.roster import Roster


class Access:
    def __init__(self, kb: KnowledgeBase, settings: Settings, platforms: Platforms) -> None:
        self._kb = kb
        self._settings = settings
        self._platforms = platforms
        self.handed_over: frozenset[str] = frozenset()
        """The conversations that go to the moderators. `Handovers` keeps it current."""

    def role(self, event: Event) -> Role:
        return role_of(self._settings, self._kb.current.roster, event.platform, event.sender)

    def is_heard(self, event: Event) -> bool:
        """False for what is not meant for the bot, and so must not even be queued."""
        if event.addressed or self.is_relayed(event):
            return True
        listening = self._kb.current.roster.listening_in(event.platform, event.chat) != "off"
        may_answer = event.quoted is not None or event.chat.post
        return (
            listening
            and bool(event.text.strip())
            and self.is_open(event)
            and (may_answer or self.role(event) == Role.MEMBER)
        )

    def is_relayed(self, event: Event) -> bool:
        """Whether it belongs to a hand-over. In a group, the member's replies to other people do not."""
        if not self.handed_over or conversation_of(event) not in self.handed_over:
            return False
        return event.addressed or not event.quoted or event.quoted.sender.id == event.sender.id

    def in_moderators_chat(self, event: Event) -> bool:
        theirs = self._kb.current.roster.moderators_chats.get(event.platform)
        return theirs is not None and (theirs.id, theirs.topic) == (event.chat.id, event.chat.topic)

    def is_open(self, event: Event) -> bool:
        """Whether the settings alone let this event in."""
        if event.platform == TERMINAL:
            return True
        listed = self._settings.platforms[event.platform]
        if event.chat.private:
            return listed.direct_messages == "anyone" or self.role(event) > Role.MEMBER
        ids = {event.chat.community, self._kb.current.roster.former_ids.get(event.chat.community)}
        return not listed.communities or not ids.isdisjoint(listed.communities)

    def is_allowed(self, event: Event) -> bool:
        """Like `is_open`, but asks the platform about a private chat that is only for members."""
        if self.is_open(event):
            return True
        listed, person = self._settings.platforms[event.platform], person_of(event)
        if not event.chat.private or listed.direct_messages != "members":
            return False
        with self._kb.db.read() as connection:
            if records.MEMBERSHIP.get(connection, person):
                return True
        communities = map(self._kb.current.roster.present_id, listed.communities)
        if not any(self._platforms.member(event.platform, community, event.sender.id) for community in communities):
            return False
        with self._kb.db.write() as connection:
            records.MEMBERSHIP.put(connection, True, person, person=person)
        return True


def role_of(settings: Settings, roster: Roster, platform: str, person: Person) -> Role:
    """Only the operator's lists count. Rights within a server or group do not, as anyone can make one."""
    if platform == TERMINAL:
        return Role.ADMIN
    if person.anonymous:
        return Role.MEMBER
    listed = settings.platforms[platform]
    if person.id in listed.admins:
        return Role.ADMIN
    by_role = any(role in PLATFORMS[platform].moderator_roles(listed) for role in person.roles)
    if by_role or person.id in listed.moderators or f"{platform}:{person.id}" in roster.moderators:
        return Role.MODERATOR
    return Role.MEMBER


def staff_of(settings: Settings, roster: Roster, platform: str) -> list[str]:
    """The user ids of admins and moderators."""
    if platform == TERMINAL:
        return []
    listed = settings.platforms[platform]
    added = (user for where, user in map(split_person, roster.moderators) if where == platform)
    return list(dict.fromkeys([*listed.admins, *listed.moderators, *added]))
