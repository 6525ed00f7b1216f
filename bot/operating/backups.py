"""Backups, their way back, and the move to PostgreSQL. A backup is a SQLite file, whichever database it is of."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import DatabaseError

from bot.errors import UserError
from bot.knowledge.media import Media
from bot.serving.cluster import while_stopped
from bot.settings import Settings
from bot.store import changes, event_queue, state, tables
from bot.store.backup_files import MARK, is_backup, scratch, seal
from bot.store.copying import copy, copy_file
from bot.store.database import FILE, Database, is_damage
from bot.store.faq import read_faq
from bot.teaching import faq_file
from nlp import InputError
from nlp.faq.reading import parse_faq
from nlp.faq.starter import is_starter
from nlp.faq.writing import dump_faq
from nlp.formats.files import move_into_place, replacing
from nlp.formats.importing import keep_backup

Tell = Callable[[str], None]


def back_up(db: Database, file: Path) -> None:
    """The file appears whole or not at all, and replaces only an earlier backup."""
    target = file.resolve()
    if target.exists() and not (target.is_file() and (not target.stat().st_size or is_backup(target))):
        raise UserError(f"{file} exists and is no backup of Myna's. Name another file, such as myna-backup.db.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch(target.parent) as folder:
        with closing(Database(folder)) as duplicate:
            copy(db, duplicate)
            with duplicate.write() as connection:
                event_queue.abandon(connection)  # They will have been answered long before a restore.
                connection.exec_driver_sql(f"PRAGMA application_id = {MARK}")
            if not duplicate.is_sound():
                raise UserError(f"The database is damaged, so {file} was not written. `myna doctor` says what to do.")
            duplicate.scrub(thoroughly=True)
        seal(folder / FILE)
        move_into_place((folder / FILE).open("r+b"), target)


def restore(settings: Settings, file: Path, tell: Tell, *, replace: bool) -> None:
    """Whatever it replaces is kept, and `tell` hears where."""
    if not file.is_file():
        raise UserError(f"There is no file {file}.")
    if not is_backup(file):
        raise UserError(f"{file} is not a whole backup. Use a file that `myna backup` wrote.")
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch(settings.data_dir) as folder, closing(_unpacked(file, folder)) as backup:
        with backup.write() as connection:
            connection.exec_driver_sql("PRAGMA application_id = 0")
            faq = state.get(connection, "faq").encode()
            faq_file.record_digest(connection, faq)
        with closing(_usable(settings, tell, replace=replace)) as db, while_stopped(db):
            _make_room(settings, db, tell, replace=replace)
            # The file first: if the rest fails, the same command can be given again.
            _write_intents(settings.intents, faq, tell)
            for kept in Media(backup, settings.intents).write_out():
                tell(f"A file of media/ as it was is kept as {kept}.")
            copy(backup, db)
            db.scrub(thoroughly=True)


def move_to_postgresql(settings: Settings, tell: Tell, *, replace: bool) -> None:
    url, old = settings.database_url.get_secret_value(), settings.data_dir / FILE
    if not url.startswith("postgres"):
        raise UserError('First set database_url = "postgresql+psycopg://USER:PASSWORD@HOST/NAME" in config.toml.')
    if not old.exists():
        raise UserError(f"There is no {old} to move.")
    with (
        closing(Database(settings.data_dir)) as source,
        while_stopped(source),
        closing(Database.of(settings)) as target,
        while_stopped(target),
    ):
        _make_room(settings, target, tell, replace=replace)
        copy(source, target)
        back_up(source, kept := _dated(settings, "before-move"))
    for path in _sqlite_files(settings):
        path.unlink()
    tell(f"The SQLite database is kept as the backup {kept}. Delete it once all is well.")


def _unpacked(file: Path, folder: Path) -> Database:
    """A copy of the backup, migrated if an older version made it."""
    try:
        copy_file(file, folder / FILE)
        if (backup := Database(folder)).is_sound():
            return backup
        backup.close()
    except DatabaseError as error:
        if not is_damage(error):
            raise
    raise UserError(f"{file} is damaged, and nothing was changed. Use another backup.")


def _usable(settings: Settings, tell: Tell, *, replace: bool) -> Database:
    """The database, or a new one in place of a damaged one."""
    db = None
    try:
        db = Database.of(settings)
        if db.is_sound():
            return db
    except DatabaseError as error:
        if not is_damage(error):
            raise
    if db:
        with closing(db), while_stopped(db):
            pass
    if not replace:
        raise UserError("The database here is damaged. Add --replace to set it aside and restore the backup.")
    kept = _dated(settings, "damaged")
    for path in _sqlite_files(settings):
        path.rename(kept.with_name(path.name.replace(FILE, kept.name)))
    tell(f"The damaged database is kept as {kept}.")
    return Database(settings.data_dir)


def _make_room(settings: Settings, db: Database, tell: Tell, *, replace: bool) -> None:
    with db.read() as connection:
        made_by_people = (tables.messages, tables.consents, tables.generator)
        used = any(connection.execute(select(table).limit(1)).first() for table in made_by_people)
        edited = changes.sources_since(connection, 0) - {"file", "import", "export"}
        used = used or bool(edited or state.get(connection, "roster"))
        faq = read_faq(state.get(connection, "faq"))
    if used and not replace:
        raise UserError("The database already holds a bot's data. Add --replace to replace it; a backup of it is kept.")
    if used or (faq.intents and not is_starter(faq)):
        back_up(db, kept := _dated(settings, "replaced"))
        tell(f"The database as it was is kept as the backup {kept}.")


def _write_intents(path: Path, faq: bytes, tell: Tell) -> None:
    if not faq:
        return
    if path.exists():
        try:
            if dump_faq(parse_faq(path.read_bytes(), path.name)).encode() == faq:
                return
        except InputError:
            pass
        tell(f"{path.name} as it was is kept as {keep_backup(path)}.")
    with replacing(path) as file:
        file.write(faq)
    tell(f"Wrote {path}.")


def _sqlite_files(settings: Settings) -> list[Path]:
    return [path for ending in ("", "-wal", "-shm") if (path := settings.data_dir / f"{FILE}{ending}").exists()]


def _dated(settings: Settings, name: str) -> Path:
    while (path := settings.data_dir / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.db").exists():
        time.sleep(0.2)
    return path
