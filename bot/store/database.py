"""Opening the database, its transactions and its locks."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Table, func, inspect, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bot.errors import UserError
from bot.store import gaps
from bot.store.engines import open_engine

MIGRATIONS = Path(str(files("migrations")))
FILE = "myna.db"

_PAGES_AT_ONCE = 2000
"""Few enough that replies do not wait for their wiping."""


class Database:
    def __init__(self, folder: Path, url: str = "") -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self.engine = open_engine(url or URL.create("sqlite", database=str(folder / FILE)))
        self.shared = self.engine.dialect.name == "postgresql"
        # SQLite makes a waiting writer sleep and poll, where a lock hands over at once.
        self._writer: AbstractContextManager[object] = nullcontext() if self.shared else threading.Lock()
        self.writable = True
        """False from a write that the database could not take, as on a full disk, until one that it could."""
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @property
    def path(self) -> Path:
        """SQLite's file."""
        return Path(self.engine.url.database or "")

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

    def scrub(self, *, thoroughly: bool = False) -> bool:
        """Clears deleted rows out of SQLite's write-ahead log and, `thoroughly`, out of the gaps in its pages.

        Returns False if a long reader, such as a backup, still needs them.
        """
        if self.shared:
            return True
        with self.engine.connect() as connection:
            connection.detach()  # Its cache of pages must not outlive the wiping.
            connection.exec_driver_sql("PRAGMA busy_timeout = 250")
            if not thoroughly:
                with self._writer:
                    return _empty_log(connection)
            pages = connection.exec_driver_sql("PRAGMA page_count").scalar_one()
            parts = [range(start, start + _PAGES_AT_ONCE) for start in range(0, pages, _PAGES_AT_ONCE)]
            # Twice, as a write between two parts can renumber a page into one that is done.
            wiped = all(self._wipe(connection, part) for part in 2 * parts)
        gaps.flush(self.path)
        return wiped

    def is_sound(self) -> bool:
        """Reads SQLite's whole file, looking for damage. PostgreSQL looks after its own."""
        with self.read() as connection:
            return self.shared or connection.scalar(text("PRAGMA quick_check(1)")) == "ok"

    def close(self) -> None:
        self.engine.dispose()

    def _wipe(self, connection: Connection, pages: range) -> bool:
        time.sleep(0.005)  # Lets a waiting writer in.
        with self._writer:
            if not _empty_log(connection):
                return False
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            except OperationalError:
                return False
            count, size = (connection.scalar(text(f"PRAGMA page_{what}")) for what in ("count", "size"))
            if Path(f"{self.path}-wal").stat().st_size:  # Another process came between.
                connection.rollback()
                return False
            if count < gaps.MOST_PAGES:
                gaps.wipe(self.path, size, pages)
            # Any commit makes the other connections drop the pages that they have cached, gaps and all.
            connection.exec_driver_sql("PRAGMA user_version = 0")
            connection.commit()
        return True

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
