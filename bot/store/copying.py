"""Copying a whole database, within a kind or from one kind to the other."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Table, Text, cast, func, insert, select, text
from sqlalchemy.exc import DBAPIError

from bot.store.database import Database
from bot.store.tables import archives, media, metadata

_NUMBERED = [table for table in metadata.sorted_tables if table.autoincrement_column is not None]


def copy(source: Database, target: Database) -> None:
    """Makes `target` hold what `source` holds at one moment. It changes whole or not at all."""
    if source.shared:
        _from_postgresql(source, target)
    elif target.shared:
        _to_postgresql(source, target)
    else:
        copy_file(source.path, target.path)


def copy_file(source: Path, target: Path) -> None:
    """SQLite's own way, which takes in the write-ahead log and lets writers go on."""
    try:
        with (
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=rw", uri=True)) as original,
            closing(sqlite3.connect(target)) as duplicate,
        ):
            original.backup(duplicate)
    except sqlite3.Error as error:
        raise DBAPIError.instance(None, None, error, sqlite3.Error) from None


def _from_postgresql(source: Database, target: Database) -> None:
    with source.read().execution_options(isolation_level="REPEATABLE READ") as reading, target.write() as writing:
        for table in metadata.sorted_tables:
            rows = reading.execute(select(table).execution_options(yield_per=1 if table in (archives, media) else 5000))
            for page in rows.partitions():
                writing.execute(insert(table), [row._asdict() for row in page])
        writing.exec_driver_sql("DELETE FROM sqlite_sequence")
        for table in _NUMBERED:
            if last := reading.scalar(text(f"SELECT pg_sequence_last_value({_sequence(table)})")):
                writing.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))


def _to_postgresql(source: Database, target: Database) -> None:
    with source.read() as reading, target.write() as writing:
        reading.exec_driver_sql("BEGIN")
        writing.exec_driver_sql(f"TRUNCATE {', '.join(metadata.tables)}")
        for table in metadata.sorted_tables:
            _stream(reading, writing, table)
        # Buttons carry row ids, so those of deleted rows must not come back.
        used = {row.name: row.seq for row in reading.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")}
        for table in _NUMBERED:
            last = max(used.get(table.name, 0), reading.scalar(select(func.max(table.autoincrement_column))) or 0)
            writing.exec_driver_sql(f"SELECT setval({_sequence(table)}, {max(1, int(last))}, {last > 0})")
        writing.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")


def _stream(reading: Connection, writing: Connection, table: Table) -> None:
    columns = [cast(column, Text) if isinstance(column.type, JSON) else column for column in table.columns]
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    driver: Any = writing.connection.dbapi_connection
    try:
        with driver.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as stream:
            for row in reading.execute(select(*columns)):
                stream.write_row(row)
    except driver.Error as error:
        raise DBAPIError.instance(None, None, error, driver.Error) from None


def _sequence(table: Table) -> str:
    return f"pg_get_serial_sequence('{table.name}', 'id')"
