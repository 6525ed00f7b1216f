"""Sign-in links, and the sessions that they open. The database holds only their hashes."""

import secrets
import time
from hashlib import sha256

from adapters.base import Person
from bot.conversation.access import role_of
from bot.knowledge.base import KnowledgeBase
from bot.people import Role
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import records
from bot.store.database import Database
from bot.store.records import Record, Visitor

_ROLES_TRUSTED_FOR = 3600
"""Where the platform cannot be asked, the roles that someone had when they asked for the link count this long."""


def issue_link(db: Database, visitor: Visitor) -> str:
    """The path of a link that signs in once."""
    return f"/signin/{_issue(db, records.SIGNIN_LINK, visitor)}"


def link_holder(db: Database, token: str) -> Visitor | None:
    """Does not use the link up."""
    return _holder(db, records.SIGNIN_LINK, token)


def sign_in(db: Database, token: str) -> str | None:
    """Uses a link up, and returns the token of a new session."""
    with db.write() as connection:
        visitor = records.SIGNIN_LINK.pop(connection, _hash(token))
    return _issue(db, records.SESSION, visitor) if visitor else None


def signed_in(db: Database, token: str) -> Visitor | None:
    return _holder(db, records.SESSION, token)


def sign_out(db: Database, token: str) -> None:
    with db.write() as connection:
        records.SESSION.pop(connection, _hash(token))


def role_now(kb: KnowledgeBase, settings: Settings, platforms: Platforms, visitor: Visitor) -> Role:
    roster = kb.refresh().roster
    by_id = role_of(settings, roster, visitor.platform, Person(visitor.who.id))
    if by_id > Role.MEMBER or not visitor.who.roles:
        return by_id
    return role_of(
        settings, roster, visitor.platform, Person(visitor.who.id, roles=_server_roles(kb.db, platforms, visitor))
    )


def _server_roles(db: Database, platforms: Platforms, visitor: Visitor) -> tuple[str, ...]:
    if visitor.platform not in platforms.adapters:
        return visitor.who.roles if time.time() < visitor.since + _ROLES_TRUSTED_FOR else ()
    key = f"{visitor.person}:{visitor.community}"
    with db.read() as connection:
        roles = records.SERVER_ROLES.get(connection, key)
    if roles is None:
        member = platforms.member(visitor.platform, visitor.community, visitor.who.id)
        roles = member.roles if member else ()
        with db.write() as connection:
            records.SERVER_ROLES.put(connection, roles, key, person=visitor.person)
    return roles


def _issue(db: Database, record: Record[Visitor], visitor: Visitor) -> str:
    token = secrets.token_hex(24)  # No character that a chat app would take for markup, or leave off a link.
    with db.write() as connection:
        record.put(connection, visitor, _hash(token), person=visitor.person)
    return token


def _holder(db: Database, record: Record[Visitor], token: str) -> Visitor | None:
    with db.read() as connection:
        return record.get(connection, _hash(token))


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
