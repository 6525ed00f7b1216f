"""The owner's intents file. A save is a change like any other: what differs from its last version is applied."""

import json
import logging
import time
from hashlib import sha256
from pathlib import Path

from sqlalchemy import Connection

from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings, starter_file
from bot.store import changes, faq, records, state
from bot.store.changes import Editor
from bot.store.database import Database
from bot.store.faq import StoredFaq
from bot.teaching import history
from nlp import InputError
from nlp.faq.intents import Faq
from nlp.faq.merging import Version
from nlp.faq.reading import has_patterns, parse_faq
from nlp.faq.starter import is_starter
from nlp.faq.writing import dump_faq
from nlp.formats.files import replacing
from nlp.formats.importing import keep_backup
from nlp.formats.stamps import unstamped

log = logging.getLogger(__name__)

LOCK = "intents"
"""Held while the file is read into the FAQ or written from it."""

_STALE = "%s is older than the database's FAQ, which stays in use. Before you edit it here, run `myna export %s`."


def take_in(kb: KnowledgeBase, settings: Settings) -> None:
    """Raises for a file that cannot serve, and then changes nothing."""
    with kb.db.lock(LOCK, wait=True):
        take_in_locked(kb, settings)


def take_in_locked(kb: KnowledgeBase, settings: Settings) -> None:
    with kb.db.read() as connection:
        stored_digest = state.get(connection, "faq_digest")
    if (data := _read(settings, have_copy=bool(stored_digest))) is None:
        return
    if (digest := _digest(data)) != stored_digest:
        saved = parse_faq(data, str(settings.intents))
        if not (stored_digest and kb.db.shared and _is_stale(kb.db, settings, digest, saved)):
            _apply(kb, settings, data, saved)
        elif dump_faq(saved) != dump_faq(kb.refresh().faq):
            log.warning(_STALE, settings.intents, settings.intents)
    _note_seen(kb.db, settings, digest)


def take_in_or_keep(kb: KnowledgeBase, settings: Settings) -> str:
    """With a good copy to fall back on, a broken file is only reported. Returns what is wrong with it."""
    try:
        take_in(kb, settings)
    except (InputError, UserError) as error:
        if not kb.current.faq.intents:
            raise
        log.error("%s\nThe last good FAQ stays in use.", error)
        return str(error)
    return ""


def last_version(connection: Connection) -> Version:
    """The file as it was last read or written, under the ids that its intents were given."""
    return Version.of(faq.read_faq(state.get(connection, "faq")), json.loads(state.get(connection, "faq_ids") or "{}"))


def write(db: Database, connection: Connection, settings: Settings, before: StoredFaq, since: int) -> Path | None:
    """Writes the stored FAQ to the file, which held the FAQ `before`, as of the change `since`. Returns its backup."""
    path, version = settings.intents, faq.load(connection).version
    data = dump_faq(version.faq).encode()
    if backup := keep_backup(path, before.version.faq):
        if backup.read_bytes() == data:  # Only the database's edits go, so the backup has to hold those.
            with replacing(backup) as file:
                file.write(dump_faq(before.version.faq).encode())
        else:
            records.REPLACED_FILE.put(connection, since, _digest(backup.read_bytes()))
    _remember(connection, data, version)
    with replacing(path) as file:
        file.write(data)
    _note_seen(db, settings, _digest(data))
    return backup


def record_digest(connection: Connection, data: bytes) -> None:
    """Notes the file that was last read or written."""
    state.put(connection, "faq_digest", _digest(data))
    state.put(connection, "faq_time", str(time.time()))
    records.SEEN_FILE.put(connection, True, _digest(data))


def _apply(kb: KnowledgeBase, settings: Settings, data: bytes, saved: Faq) -> None:
    name = settings.intents.name
    for warning in saved.warnings:
        log.warning("%s: %s", name, warning)
    saved, stamp = unstamped(saved)
    with kb.changing() as connection:
        stored, base = faq.load(connection), last_version(connection)
        # An export that is saved over the file was edited from the FAQ, which may have held more than the file did.
        exported = changes.marked(connection, stamp.version) if stamp else None
        if exported and changes.sources_since(connection, exported).isdisjoint(("file", "import", "export")):
            base = changes.version_after(connection, stored, exported)
        meant = version = history.identify(stored, base, saved)
        # A backup that is copied back stands for the FAQ of its time, with the edits that only the database held.
        if since := records.REPLACED_FILE.pop(connection, _digest(data)):
            meant = changes.version_after(connection, stored, since)
            version = history.identify(stored, _as_named_in(connection, meant, saved), saved)
        plan = history.carry_over(stored, base, meant)
        if not has_patterns(plan.version.faq):
            raise InputError(f"With what was removed in chat or the dashboard, {name} would leave no question.")
        overruled = ", ".join(history.preview(connection, stored, plan).overruled) if plan.overruled else ""
        change = history.record(connection, stored, plan, Editor("", "file"))
        if change and overruled:
            told = "%s replaces what was edited in chat or the dashboard for: %s. `myna undo %s` takes that back."
            log.warning(told, name, overruled, change.id)
            records.post_notice(connection, "notice.file_won", tags=overruled, change=change.id)
        _remember(connection, data, version)


def _as_named_in(connection: Connection, version: Version, file: Faq) -> Version:
    """With the tags of a file that does not know of some renames."""
    former = {key: tag for tag, key in faq.former_tags(connection).items() if tag not in version.ids}
    renamed = {key: file.intents[tag] for key, tag in former.items() if tag in file.intents}
    return Version({**version.intents, **renamed})


def _remember(connection: Connection, data: bytes, version: Version) -> None:
    state.put(connection, "faq", dump_faq(version.faq))
    state.put(connection, "faq_ids", json.dumps(version.ids))
    record_digest(connection, data)


def _is_stale(db: Database, settings: Settings, digest: str, saved: Faq) -> bool:
    """Each machine has a file of its own, and only the one where it was edited has the newest."""
    if _last_seen(settings).exists():
        return _last_seen(settings).read_text() == digest
    with db.read() as connection:
        replaced = records.SEEN_FILE.get(connection, digest)
        stored_at = float(state.get(connection, "faq_time") or 0)
    return bool(replaced) or is_starter(saved) or settings.intents.stat().st_mtime < stored_at


def _note_seen(db: Database, settings: Settings, digest: str) -> None:
    if db.shared:
        _last_seen(settings).touch(0o600)
        _last_seen(settings).write_text(digest)


def _last_seen(settings: Settings) -> Path:
    """Holds the digest that the file had when this machine last read it."""
    return settings.data_dir / f"intents-{_digest(bytes(settings.intents))[:8]}.seen"


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def _read(settings: Settings, *, have_copy: bool) -> bytes | None:
    path = settings.intents
    try:
        return path.read_bytes()
    except FileNotFoundError:
        if not settings.config and path.name == "intents.json":
            return None if have_copy else starter_file("intents.json")
        if have_copy:
            log.warning("%s does not exist, so the database's copy is used. `myna export` writes it out.", path)
            return None
        raise UserError(f"{path} does not exist. `myna init` writes a starter, and `myna import` your own.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
