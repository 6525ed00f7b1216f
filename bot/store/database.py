"""Opening the database, its transactions and its locks."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Table, func, inspect, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bot.errors import UserError
from bot.settings import Settings
from bot.store.engines import open_engine

log = logging.getLogger(__name__)

MIGRATIONS = Path(str(files("migrations")))
FILE = "myna.db"

_BREATHER = 4
"""After a rewrite, the next waits this many times as long, so that no member can stall the bot by asking for more."""
_REST = 5000
"""The same for a rewrite that can be put off: about five hours, with a million messages."""


class Database:
    def __init__(self, folder: Path, url: str | URL = "") -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self.engine = open_engine(url or URL.create("sqlite", database=str(folder / FILE)))
        self.shared = self.engine.dialect.name == "postgresql"
        # SQLite makes a waiting writer sleep and poll, where a lock hands over at once.
        self._writer: AbstractContextManager[object] = nullcontext() if self.shared else threading.Lock()
        self._rewritten_at = self._rewrite_seconds = 0.0
        self.writable = True
        """False from a write that the database could not take, as on a full disk, until one that it could."""
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.data_dir, settings.database_url.get_secret_value())

    @property
    def path(self) -> Path:
        """SQLite's file."""
        return Path(self.engine.url.database or "")

    @property
    def size(self) -> int:
        """The bytes that a rewrite of SQLite's file would copy."""
        if self.shared:
            return 0
        with self.read() as connection:
            names = "page_count", "freelist_count", "page_size"
            pages, free, page_size = (connection.scalar(text(f"PRAGMA {name}")) for name in names)
        return int((pages - free) * page_size)

    @property
    def rested(self) -> bool:
        return time.monotonic() >= self._rewritten_at + _REST * self._rewrite_seconds

    def read(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        try:
            with self._writer, self.engine.begin() as connection:
                if not self.shared:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except DBAPIError as error:
            self.writable = not is_outage(error)
            raise
        self.writable = True

    @contextmanager
    def lock(self, name: str, *, wait: bool) -> Iterator[bool]:
        """A lock among all processes, which a crash releases. Yields whether it was had."""
        if self.shared:
            with self.engine.begin() as connection:
                take = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
                yield connection.scalar(select(take(func.hashtextextended(name, 0)))) is not False
            return
        try:
            held = FileLock(self._folder / f"{name}.lock", mode=0o600).acquire(blocking=wait)
        except Timeout:
            yield False
            return
        with held:
            yield True

    def is_locked(self, name: str) -> bool:
        """It looks by taking the lock for a moment."""
        with self.lock(name, wait=False) as free:
            return not free

    def scrub(self, *, thoroughly: bool = False) -> bool:
        """Clears deleted rows out of the places in SQLite's files that `secure_delete` does not reach.

        One is the write-ahead log. Rows that moved between pages also leave copies, which `thoroughly` drops by
        rewriting the file. Returns False if that has to wait, as for a backup that is being made.
        """
        if self.shared:
            return True
        if thoroughly:
            time.sleep(max(0, self._rewritten_at + _BREATHER * self._rewrite_seconds - time.monotonic()))
        with self._writer, self.engine.connect() as connection:
            connection.detach()  # Its short patience must not go back into the pool.
            connection.exec_driver_sql("PRAGMA busy_timeout = 250")
            if not (emptied := _empty_log(connection)) or not thoroughly:
                return emptied
            started = time.monotonic()
            try:
                connection.exec_driver_sql("VACUUM")
            except OperationalError as error:
                log.error("Erased messages are not yet cleared from the disk. %s", database_trouble(error))
                return False
            finally:
                self._rewritten_at = time.monotonic()
                self._rewrite_seconds = self._rewritten_at - started
            return _empty_log(connection)

    def is_sound(self) -> bool:
        """Reads SQLite's whole file, looking for damage. PostgreSQL looks after its own."""
        with self.read() as connection:
            return self.shared or connection.scalar(text("PRAGMA quick_check(1)")) == "ok"

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        revisions = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.read() as connection:
            current = revision_of(connection)
        if current == revisions[-1]:
            return
        if current and current not in revisions:
            raise UserError("This database was made by a newer Myna. Upgrade Myna, or restore an older backup.")
        # Imported late, as it would add a quarter of a second to every start.
        from alembic import command, config

        with self.lock("migration", wait=True), self.write() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")


def revision_of(connection: Connection) -> str | None:
    """The last migration that a database has had."""
    versioned = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None


def is_damage(error: Exception) -> bool:
    return getattr(_origin(error), "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_outage(error: Exception) -> bool:
    """Whether the database is at fault and not the statement, so that it is worth waiting and trying again."""
    origin = _origin(error)
    if hasattr(origin, "sqlstate"):
        code = origin.sqlstate or ""  # 54 is "limit exceeded", and 25006 is what a standby answers to a write.
        return code == "25006" or (isinstance(error, OperationalError) and not code.startswith("54"))
    if isinstance(error, OperationalError):
        return getattr(origin, "sqlite_errorname", "SQLITE_ERROR") != "SQLITE_ERROR"
    return is_damage(error) or isinstance(error, PoolTimeout)


def database_trouble(error: Exception) -> str:
    """The cause and the fix. After its first line, the database's message may quote a row."""
    cause = str(_origin(error)).partition("\n")[0].rstrip(".")
    if is_damage(error):
        fix = "It is damaged. Bring back a backup with `myna restore FILE --replace`."
    elif hasattr(_origin(error), "sqlstate") or isinstance(error, PoolTimeout):
        fix = "Check database_url, and that PostgreSQL is running and its disk has room."
    elif "locked" in cause:
        fix = "Close the other program that is writing to it."
    else:
        fix = "Check that its disk has room, and that this user may write to data_dir."
    return f"The database cannot be used: {cause}. {fix}"


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has the `on_conflict` methods."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def _origin(error: Exception) -> BaseException:
    return (isinstance(error, DBAPIError) and error.orig) or error


def _empty_log(connection: Connection) -> bool:
    return not connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)"))
