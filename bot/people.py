"""Who someone is, and what they may do."""

import re
from enum import IntEnum

from adapters.base import Event, Person
from bot.errors import Refusal
from bot.settings import Settings
from bot.store.roster import Roster

TERMINAL = "terminal"
OPERATOR = f"{TERMINAL}:operator"


class Role(IntEnum):
    MEMBER = 0
    MODERATOR = 1
    ADMIN = 2


def person_of(event: Event) -> str:
    return f"{event.platform}:{event.sender.id}"


def person_named(event: Event, name: str | None = None) -> str:
    """Whom a command is about: the author of the message it replies to, or `id`, `<@id>` or `platform:id`."""
    name = (event.text if name is None else name).strip()
    if not name and event.quoted and not event.quoted.sender.anonymous:
        return person_of(event.quoted)
    match = re.fullmatch(r"(?:(telegram|discord)[: ]+)?(?:<@!?)?([0-9]{1,20})>?", name.lower())
    if not match or not (match[1] or event.platform != TERMINAL):
        raise Refusal("access.whom")
    return f"{match[1] or event.platform}:{int(match[2])}"


def conversation_of(event: Event) -> str:
    """One person in one chat. Order and state hold within it."""
    return f"{person_of(event)}:{event.chat.id}:{event.chat.topic}"


def role_of(settings: Settings, roster: Roster, platform: str, person: Person) -> Role:
    """Only the operator's lists count. Rights within a server or group do not, as anyone can make one."""
    if platform == TERMINAL:
        return Role.ADMIN
    if person.anonymous:
        return Role.MEMBER
    listed = settings.platforms[platform]
    if person.id in listed.admins:
        return Role.ADMIN
    by_role = any(role in settings.discord.moderator_roles for role in person.roles)
    if by_role or person.id in listed.moderators or f"{platform}:{person.id}" in roster.moderators:
        return Role.MODERATOR
    return Role.MEMBER


def staff_of(settings: Settings, roster: Roster, platform: str) -> list[str]:
    """The user ids of admins and moderators."""
    if platform == TERMINAL:
        return []
    listed = settings.platforms[platform]
    added = (person.partition(":")[2] for person in roster.moderators if person.startswith(f"{platform}:"))
    return list(dict.fromkeys([*listed.admins, *listed.moderators, *added]))
