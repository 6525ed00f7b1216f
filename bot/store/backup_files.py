"""Copies of the database on disk: backups, and the scratch folders in which they are made and unpacked."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from bot.store.database import FILE, Database

MARK = int.from_bytes(b"Myna")
"""The `application_id` of a backup, which a database in use does not have."""

_SCRATCH = ".myna-"
_IN_USE = "in-use.lock"
_SQLITE = b"SQLite format 3\0"


def is_backup(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            return bool(connection.execute("PRAGMA application_id").fetchone()[0] == MARK)
    except sqlite3.Error:
        return False


def seal(file: Path) -> None:
    """Makes a closed database one file, which can be read without making side files."""
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A folder for its owner alone, on the disk where the result will be."""
    remove_abandoned(parent)
    with TemporaryDirectory(prefix=_SCRATCH, dir=parent) as folder, FileLock(Path(folder, _IN_USE), mode=0o600):
        yield Path(folder)


def remove_abandoned(parent: Path) -> None:
    """Removes the scratch folders of commands that were killed. One that holds no database yet may be about to."""
    for folder in {file.parent for file in parent.glob(f"{_SCRATCH}*/{FILE}*")}:
        try:
            FileLock(folder / _IN_USE, mode=0o600).acquire(blocking=False).lock.release()
        except (Timeout, OSError):
            continue
        shutil.rmtree(folder, ignore_errors=True)


def copies_in(folder: Path, db: Database) -> list[Path]:
    """Every other database in a folder, at any depth. One that is too damaged to tell counts by its name."""

    def is_copy(file: Path) -> bool:
        # Closing a file drops this process's locks on it, so those of the live database must not be opened.
        if (
            file.name.endswith(("-wal", "-shm", ".lock"))
            or not file.is_file()
            or (not db.shared and file.samefile(db.path))
        ):
            return False
        try:
            with file.open("rb") as opened:
                return (start := opened.read(len(_SQLITE))) == _SQLITE or (bool(start) and file.suffix == ".db")
        except OSError:
            return file.suffix == ".db"

    return sorted(filter(is_copy, folder.rglob("*")))


def is_being_made(file: Path) -> bool:
    return file.parent.name.startswith(_SCRATCH)


def knows(file: Path, person: str) -> bool:
    """Looks without changing the file, which opening it as a `Database` may do. Raises `sqlite3.Error` on damage."""
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True)) as connection:
        tables = connection.execute(
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND c.name = 'person'"
        ).fetchall()
        return any(
            connection.execute(f'SELECT 1 FROM "{name}" WHERE person = ?', [person]).fetchone() for [name] in tables
        )
