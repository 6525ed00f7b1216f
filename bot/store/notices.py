"""News for the admins, kept until a running bot can tell them."""

from typing import Any
from uuid import uuid4

from sqlalchemy import Connection

from bot.store import memory

_PREFIX = "notice:"
_KEPT_FOR = 7 * 24 * 3600


def post(connection: Connection, phrase: str, /, **values: object) -> None:
    memory.put(connection, _PREFIX + uuid4().hex, [phrase, values], seconds=_KEPT_FOR)


def waiting(connection: Connection) -> list[str]:
    return memory.under(connection, _PREFIX)


def take(connection: Connection, key: str) -> tuple[str, dict[str, Any]] | None:
    """A notice's phrase and values, unless another process took it."""
    notice = memory.pop(connection, key)
    return (notice[0], notice[1]) if notice else None
