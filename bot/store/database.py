"""Opening the database, its transactions and its locks."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from bot.errors import UserError

MIGRATIONS = Path(str(files("migrations")))


class Database:
    def __init__(self, folder: Path, url: str = "") -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self.engine = _engine(url or URL.create("sqlite", database=str(folder / "myna.db")))
        self.shared = self.engine.dialect.name == "postgresql"
        # SQLite makes a waiting writer sleep and poll, where a lock hands over at once.
        self._writer: AbstractContextManager[object] = nullcontext() if self.shared else threading.Lock()
        self.writable = True
        """False from a write that the database could not take, as on a full disk, until one that it could."""
        self._migrate()

    def read(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        try:
            with self._writer, self.engine.begin() as connection:
                if not self.shared:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except OperationalError:
            self.writable = False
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

    def scrub(self, *, thoroughly: bool = False) -> None:
        """Clears deleted rows out of the files on disk, where SQLite's `secure_delete` does not reach.

        That is the write-ahead log, and the gaps that rows leave when they move between pages. Closing the gaps
        rewrites the whole file, while replies wait.
        """
        if not self.shared:
            with self._writer, self.engine.connect() as connection:
                if thoroughly:
                    connection.exec_driver_sql("VACUUM")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        revisions = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.read() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            current = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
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


def database_trouble(error: DBAPIError) -> str:
    cause = str(error.orig).partition("\n")[0]
    return f"The database cannot be used: {cause}. Check that its disk has room and that no other program locks it."


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has the `on_conflict` methods."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def _engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except ArgumentError:
        raise UserError("database_url must look like postgresql+psycopg://USER:PASSWORD@HOST/NAME.") from None
    # `hide_parameters` keeps members' text out of error messages.
    if url.get_backend_name() == "sqlite" and url.database:
        # SQLite gives its side files the permissions of the database.
        if not Path(url.database).exists():
            Path(url.database).touch(mode=0o600)
        engine = create_engine(url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": 15})
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError("database_url must name a PostgreSQL database. Leave it out to use SQLite.")
    try:
        return create_engine(url.set(drivername="postgresql+psycopg"), hide_parameters=True, pool_pre_ping=True)
    except ImportError:
        raise UserError('PostgreSQL needs an extra. In Myna\'s folder, run: pip install ".[postgres]"') from None


def _prepare_sqlite(connection: Any, _: object) -> None:
    # The driver's own transactions leave out schema changes, so `Database.write` begins them instead.
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
