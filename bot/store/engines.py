"""Connecting to SQLite or PostgreSQL."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from bot.errors import UserError

_NOTICING_SILENCE = {"keepalives_idle": 5, "keepalives_interval": 2, "keepalives_count": 3}
"""A machine that loses power closes no connection. With these, the other end gives it up after 11 seconds."""


def open_engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise UserError("database_url must look like postgresql+psycopg://USER:PASSWORD@HOST/NAME.") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return _sqlite(url, Path(url.database))
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError("database_url must name a PostgreSQL database. Leave it out to use SQLite.")
    try:
        return _postgresql(url)
    except ImportError:
        raise UserError('PostgreSQL needs an extra. In Myna\'s folder, run: pip install ".[postgres]"') from None


def _sqlite(url: URL, path: Path) -> Engine:
    # SQLite gives its side files the permissions of the database.
    if not path.exists():
        path.touch(mode=0o600)
    # `hide_parameters` keeps members' text out of error messages.
    engine = create_engine(url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": 15})

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # The driver's own transactions leave out schema changes, so `Database.write` begins them instead.
        connection.isolation_level = None
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: URL) -> Engine:
    defaults = {"connect_timeout": 5, "tcp_user_timeout": 11_000, "client_encoding": "utf8", **_NOTICING_SILENCE}
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=8,
        max_overflow=8,
        connect_args={name: value for name, value in defaults.items() if name not in url.query},
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise UserError("The PostgreSQL database cannot hold every language. Create it with ENCODING 'UTF8'.")
        if connection.info.server_version < 140000:
            raise UserError("Myna needs PostgreSQL 14 or later.")
        connection.execute("".join(f"SET tcp_{name} = {value};" for name, value in _NOTICING_SILENCE.items()))
        connection.commit()

    return engine
