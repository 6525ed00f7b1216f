"""Takes the owner's intents file into the database, which keeps the last good copy."""

import logging
import time
from hashlib import sha256
from pathlib import Path

from sqlalchemy import Connection

from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase, faq_of
from bot.knowledge.overlay import overruled, with_edits
from bot.settings import Settings, starter_file
from bot.store import edits, records, state
from bot.store.database import Database
from nlp.errors import InputError
from nlp.faq.intents import Faq
from nlp.faq.reading import parse_faq
from nlp.faq.starter import is_starter
from nlp.faq.writing import dump_faq

log = logging.getLogger(__name__)

_STALE = "%s is older than the database's FAQ, which stays in use. Before you edit it here, run `myna export %s`."


def take_in(kb: KnowledgeBase, settings: Settings) -> None:
    """Raises for a file that cannot serve, and then changes nothing."""
    with kb.db.read() as connection:
        stored_digest, stored = state.get(connection, "faq_digest"), state.get(connection, "faq")
    if (data := _read(settings, have_copy=bool(stored_digest))) is None:
        return
    if (digest := sha256(data).hexdigest()) != stored_digest:
        faq = parse_faq(data, str(settings.intents))
        if not (stored_digest and kb.db.shared and _is_stale(kb.db, settings, digest, faq)):
            _store(kb, settings, data, faq)
        elif dump_faq(faq) != stored:
            log.warning(_STALE, settings.intents, settings.intents)
    if kb.db.shared:
        _last_seen(settings).touch(0o600)
        _last_seen(settings).write_text(digest)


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


def record_digest(connection: Connection, data: bytes) -> None:
    """Notes the file that the stored FAQ came from."""
    digest = sha256(data).hexdigest()
    state.put(connection, "faq_digest", digest)
    state.put(connection, "faq_time", str(time.time()))
    records.SEEN_FILE.put(connection, True, digest)


def _is_stale(db: Database, settings: Settings, digest: str, faq: Faq) -> bool:
    """Each machine has a file of its own, and only the one where it was edited has the newest."""
    if _last_seen(settings).exists():
        return _last_seen(settings).read_text() == digest
    with db.read() as connection:
        replaced = records.SEEN_FILE.get(connection, digest)
        stored_at = float(state.get(connection, "faq_time") or 0)
    return bool(replaced) or is_starter(faq) or settings.intents.stat().st_mtime < stored_at


def _last_seen(settings: Settings) -> Path:
    """Holds the digest that the file had when this machine last read it."""
    return settings.data_dir / f"intents-{sha256(bytes(settings.intents)).hexdigest()[:8]}.seen"


def _store(kb: KnowledgeBase, settings: Settings, data: bytes, faq: Faq) -> None:
    for warning in faq.warnings:
        log.warning("%s: %s", settings.intents.name, warning)
    with kb.changing() as connection:
        old, active = faq_of(state.get(connection, "faq")), edits.active(connection)
        beaten = {number: edit for number, edit in active.items() if overruled(edit, old, faq)}
        edits.overrule(connection, beaten)
        kept = with_edits(faq, (edit for number, edit in active.items() if number not in beaten))
        if lost := [edit.tag for edit in beaten.values() if _would_change(edit, kept)]:
            tags = ", ".join(dict.fromkeys(lost))
            log.warning("%s replaces what was edited in chat or the dashboard for: %s", settings.intents.name, tags)
            records.post_notice(connection, "notice.file_won", tags=tags)
        state.put(connection, "faq", dump_faq(faq))
        record_digest(connection, data)


def _would_change(edit: edits.Edit, faq: Faq) -> bool:
    """False for an edit that the file now has too, as after `myna export`."""
    return with_edits(faq, [edit]).intents.get(edit.tag) != faq.intents.get(edit.tag)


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
