"""Sign-in links, and the sessions that they open. The database holds only their hashes."""

import secrets
import time
from hashlib import sha256

from adapters.base import Person
from bot import config_file
from bot.conversation.access import role_of
from bot.knowledge.base import KnowledgeBase
from bot.people import Role
from bot.platforms import Platforms
from bot.settings import Settings
from bot.store import records
from bot.store.database import Database
from bot.store.records import Record, Visitor

_GRANTS = records.SIGNIN_LINK, records.SESSION
_ROLES_TRUSTED_FOR = 3600
"""Where the platform cannot be asked, the roles that someone had when they asked for the link count this long."""


def issue_link(db: Database, visitor: Visitor) -> str:
    """The path of a link that signs in once."""
    token = secrets.token_hex(24)  # No character that a chat app would take for markup, or leave off a link.
    with db.write() as connection:
        records.SIGNIN_LINK.put(connection, visitor, _hash(token), person=visitor.person)
    return f"/signin/{token}"


def link_holder(db: Database, token: str) -> Visitor | None:
    """Does not use the link up."""
    return _holder(db, records.SIGNIN_LINK, token)


def sign_in(db: Database, token: str, page: str) -> str | None:
    """Uses a link up, and returns the token of a new session.

    `page` is a secret of the page that was pressed. A browser drops the answer to the first of two clicks,
    so for a short while that page, and no other, gets the same session again.
    """
    session = _hash(f"{token}:{page or secrets.token_hex()}")
    with db.write() as connection:
        if visitor := records.SIGNIN_LINK.pop(connection, _hash(token)):
            records.SESSION.put(connection, visitor, _hash(session), person=visitor.person)
            records.JUST_SIGNED_IN.put(connection, True, _hash(session), person=visitor.person)
        return session if records.JUST_SIGNED_IN.get(connection, _hash(session)) else None


def signed_in(db: Database, token: str) -> Visitor | None:
    return _holder(db, records.SESSION, token)


def sign_out(db: Database, token: str) -> None:
    with db.write() as connection:
        records.SESSION.pop(connection, _hash(token))


def sign_out_everywhere(db: Database, person: str) -> None:
    """Also ends their unused links."""
    with db.write() as connection:
        for record in _GRANTS:
            for key, holder in record.holders(connection).items():
                if holder == person:
                    record.pop(connection, key)


def follow_staff(kb: KnowledgeBase, settings: Settings) -> None:
    """Takes up the config's changes, and signs out whoever is no longer staff, so that no later role revives them."""
    with kb.db.read() as connection:
        visitors = [one for kind in _GRANTS for one in kind.get_many(connection, kind.holders(connection)).values()]
    config_file.refresh(settings)
    roster = kb.refresh().roster
    for person in {one.person for one in visitors if role_of(settings, roster, one.platform, one.who) == Role.MEMBER}:
        sign_out_everywhere(kb.db, person)


def role_now(kb: KnowledgeBase, settings: Settings, platforms: Platforms, visitor: Visitor) -> Role | None:
    """None if it depends on a server role, and the platform does not answer."""
    config_file.refresh(settings)
    roster = kb.refresh().roster
    by_id = role_of(settings, roster, visitor.platform, Person(visitor.who.id))
    if by_id > Role.MEMBER or not visitor.who.roles:
        return by_id
    if (roles := _server_roles(kb.db, platforms, visitor)) is None:
        return None
    return role_of(settings, roster, visitor.platform, Person(visitor.who.id, roles=roles))


def _server_roles(db: Database, platforms: Platforms, visitor: Visitor) -> tuple[str, ...] | None:
    key = f"{visitor.person}:{visitor.community}"
    with db.read() as connection:
        roles = records.SERVER_ROLES.get(connection, key)
    if roles is not None:
        return roles
    roles = platforms.roles(visitor.platform, visitor.community, visitor.who.id)
    if roles is None and time.time() < visitor.since + _ROLES_TRUSTED_FOR:
        roles = visitor.who.roles
    if roles is not None:
        with db.write() as connection:
            records.SERVER_ROLES.put(connection, roles, key, person=visitor.person)
    return roles


def _holder(db: Database, record: Record[Visitor], token: str) -> Visitor | None:
    with db.read() as connection:
        return record.get(connection, _hash(token))


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
