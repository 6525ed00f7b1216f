"""Which bots are running on a database."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from bot.errors import UserError
from bot.store import peers
from bot.store.database import Database

_PLATFORMS = "telegram", "discord"


@contextmanager
def sole_server(db: Database, platforms: Iterable[str]) -> Iterator[None]:
    """On SQLite nothing would keep two processes from answering the same queue."""
    with ExitStack() as locks:
        for platform in () if db.shared else platforms:
            if not locks.enter_context(db.lock(platform, wait=False)):
                raise UserError(
                    f"Another `myna run` is serving {platform.title()} from {db.path}. "
                    "Stop it first. Several processes need PostgreSQL."
                )
        yield


@contextmanager
def while_stopped(db: Database) -> Iterator[None]:
    """For work that replaces the whole database."""
    with ExitStack() as locks:
        if db.shared:
            with db.read() as connection:
                free = not peers.serving(connection)
        else:
            free = all(locks.enter_context(db.lock(platform, wait=False)) for platform in _PLATFORMS)
        if not free or not locks.enter_context(db.lock("training", wait=False)):
            raise UserError("Myna is running on this database. Stop it everywhere, and try again.")
        yield
