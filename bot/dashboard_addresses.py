"""Where dashboards are being served now, so that no link is made to one that is not there."""

import contextlib
import socket
import threading
from collections.abc import Iterator

from sqlalchemy.exc import DatabaseError

from bot.store import records
from bot.store.database import Database
from bot.store.records import DASHBOARD_SECONDS


def local_address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def announce(db: Database, address: str) -> None:
    with db.write() as connection:
        records.DASHBOARD.put(connection, True, _key(address))


@contextlib.contextmanager
def announced(db: Database, address: str) -> Iterator[None]:
    """The record is renewed all the while, so after a crash it soon expires."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(DASHBOARD_SECONDS / 3):
            with contextlib.suppress(DatabaseError):
                announce(db, address)

    announce(db, address)
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        with contextlib.suppress(DatabaseError), db.write() as connection:
            records.DASHBOARD.pop(connection, _key(address))


def any_is_served(db: Database) -> bool:
    with db.read() as connection:
        return bool(records.DASHBOARD.holders(connection))


def served_here(db: Database) -> str | None:
    """The address of this machine's dashboard that was last heard of."""
    with db.read() as connection:
        keys = list(records.DASHBOARD.holders(connection, _key("")))
    return keys[-1].removeprefix(_key("")) if keys else None


def _key(address: str) -> str:
    return f"{socket.gethostname()} {address}"
