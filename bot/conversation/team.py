"""Writing to the moderators and the admins unasked."""

from dataclasses import replace

from adapters.base import Person, Reply
from adapters.registry import PLATFORMS
from bot.app import Myna


def tell_moderators(app: Myna, platform: str, reply: Reply, *, ping: bool = False) -> bool:
    """In their chat on this platform, else on another, else to the admins. Returns whether anyone was told."""
    chats = app.knowledge.roster.moderators_chats
    for where in sorted(chats, key=lambda other: other != platform):
        roles = PLATFORMS[where].moderator_roles(app.settings.platforms[where])
        role = roles[0] if ping and roles else ""
        if app.platforms.send(where, chats[where], replace(reply, ping_role=role)):
            return True
    return tell_admins(app, reply)


def tell_admins(app: Myna, reply: Reply) -> bool:
    """Privately, on every connected platform. Returns whether anyone was told."""
    connected = [(name, listed) for name, listed in app.settings.platforms.items() if name in app.platforms.adapters]
    told = [app.platforms.send(name, Person(admin), reply) for name, listed in connected for admin in listed.admins]
    return any(told)
