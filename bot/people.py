"""Who someone is. A person is `platform:user id`, and a platform's ids are opaque: they may hold any character."""

import re
from enum import IntEnum

from adapters.base import Event
from adapters.registry import PLATFORMS
from bot.errors import Refusal

TERMINAL = "terminal"
OPERATOR = f"{TERMINAL}:operator"


class Role(IntEnum):
    MEMBER = 0
    MODERATOR = 1
    ADMIN = 2


def platform_names() -> list[str]:
    """Everywhere that a message can come from."""
    return [*PLATFORMS, TERMINAL]


def person_of(event: Event) -> str:
    return f"{event.platform}:{event.sender.id}"


def person_named(event: Event, name: str | None = None) -> str:
    """Whom a command is about: the author of the message it replies to, or whom its argument names."""
    name = (event.text if name is None else name).strip()
    if not name and event.quoted and not event.quoted.sender.anonymous:
        return person_of(event.quoted)
    if not (person := person_in(name, event.platform)):
        raise Refusal("access.whom")
    return person


def person_in(text: str, here: str) -> str | None:
    """From an id or a mention on the platform `here`, or on another whose name stands before it."""
    prefixed = re.fullmatch(r"(\w+)[: ]+(.*)", text)
    platform, typed = (
        (prefixed[1].lower(), prefixed[2]) if prefixed and prefixed[1].lower() in PLATFORMS else (here, text)
    )
    user = PLATFORMS[platform].user_id(typed) if platform in PLATFORMS else None
    return f"{platform}:{user}" if user else None


def split_person(person: str) -> tuple[str, str]:
    """The platform and the user id. Only the id can hold a colon."""
    platform, _, user = person.partition(":")
    return platform, user


def conversation_of(event: Event) -> str:
    """One person in one chat. Order and state hold within it."""
    return join_key(event.platform, event.sender.id, event.chat.id, event.chat.topic)


def join_key(*parts: object) -> str:
    """Ids side by side, for a stored key or a button's payload. A colon within one is escaped."""
    return ":".join(str(part).replace("%", "%25").replace(":", "%3A") for part in parts)


def split_key(key: str) -> list[str]:
    return [part.replace("%3A", ":").replace("%25", "%") for part in key.split(":")]
