"""Sign-in links, and the sessions that they open. The database holds only their hashes."""

import secrets
import time
from hashlib import sha256
from typing import Self

from pydantic import BaseModel

from adapters.base import Event, Person
from bot.app import Myna
from bot.people import OPERATOR, Role, role_of
from bot.store import memory

LINK_MINUTES = 15
SESSION_SECONDS = 7 * 24 * 3600

_ROLES_TRUSTED_FOR = 3600
"""Where Discord cannot be asked, the roles that someone had when they asked for the link count this long."""
_MEMBER_CACHED_FOR = 30


class Visitor(BaseModel, frozen=True):
    platform: str
    who: Person
    community: str = ""
    """The Discord server whose roles `who` holds."""
    since: float

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(platform=event.platform, who=event.sender, community=event.chat.community, since=time.time())

    @classmethod
    def operator(cls) -> Self:
        platform, _, user = OPERATOR.partition(":")
        return cls(platform=platform, who=Person(user), since=time.time())

    @property
    def person(self) -> str:
        return f"{self.platform}:{self.who.id}"


def issue_link(app: Myna, visitor: Visitor) -> str:
    """The path of a link that signs in once."""
    return f"/signin/{_issue(app, 'link', visitor, LINK_MINUTES * 60)}"


def link_holder(app: Myna, token: str) -> Visitor | None:
    """Does not use the link up."""
    return _holder(app, "link", token)


def sign_in(app: Myna, token: str) -> str | None:
    """Uses a link up, and returns the token of a new session."""
    with app.db.write() as connection:
        stored = memory.pop(connection, _key("link", token))
    return _issue(app, "session", Visitor(**stored), SESSION_SECONDS) if stored else None


def signed_in(app: Myna, token: str) -> Visitor | None:
    return _holder(app, "session", token)


def sign_out(app: Myna, token: str) -> None:
    with app.db.write() as connection:
        memory.pop(connection, _key("session", token))


def role_now(app: Myna, visitor: Visitor) -> Role:
    settings, roster = app.settings, app.refresh().roster
    by_id = role_of(settings, roster, visitor.platform, Person(visitor.who.id))
    if by_id > Role.MEMBER or not visitor.who.roles:
        return by_id
    return role_of(settings, roster, visitor.platform, Person(visitor.who.id, roles=_server_roles(app, visitor)))


def _server_roles(app: Myna, visitor: Visitor) -> tuple[str, ...]:
    if visitor.platform not in app.platforms.adapters:
        return visitor.who.roles if time.time() < visitor.since + _ROLES_TRUSTED_FOR else ()
    key = f"roles:{visitor.person}:{visitor.community}"
    with app.db.read() as connection:
        roles = memory.get(connection, key)
    if roles is None:
        member = app.platforms.member(visitor.platform, visitor.community, visitor.who.id)
        roles = member.roles if member else ()
        with app.db.write() as connection:
            memory.put(connection, key, roles, seconds=_MEMBER_CACHED_FOR, person=visitor.person)
    return tuple(roles)


def _issue(app: Myna, kind: str, visitor: Visitor, seconds: float) -> str:
    token = secrets.token_hex(24)  # No character that a chat app would take for markup, or leave off a link.
    with app.db.write() as connection:
        memory.put(connection, _key(kind, token), visitor.model_dump(), seconds=seconds, person=visitor.person)
    return token


def _holder(app: Myna, kind: str, token: str) -> Visitor | None:
    with app.db.read() as connection:
        stored = memory.get(connection, _key(kind, token))
    return Visitor(**stored) if stored else None


def _key(kind: str, token: str) -> str:
    return f"{kind}:{sha256(token.encode()).hexdigest()}"
