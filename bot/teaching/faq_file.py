"""Takes the owner's intents file into the database, which keeps the last good copy."""

import logging
import time
from hashlib import sha256
from pathlib import Path

from sqlalchemy import Connection

from bot.app import Myna
from bot.errors import UserError
from bot.knowledge.base import faq_of
from bot.knowledge.overlay import overruled, with_edits
from bot.starter import starter_file
from bot.store import edits, records, state
from nlp.errors import InputError
from nlp.faq.intents import Faq
from nlp.faq.reading import parse_faq
from nlp.faq.starter import is_starter
from nlp.faq.writing import dump_faq

log = logging.getLogger(__name__)

_STALE = "%s is older than the database's FAQ, which stays in use. Before you edit it here, run `myna export %s`."


def take_in(app: Myna) -> None:
    """Raises for a file that cannot serve, and then changes nothing."""
    with app.db.read() as connection:
        stored_digest, stored = state.get(connection, "faq_digest"), state.get(connection, "faq")
    if (data := _read(app, have_copy=bool(stored_digest))) is None:
        return
    if (digest := sha256(data).hexdigest()) != stored_digest:
        faq = parse_faq(data, str(app.settings.intents))
        if not (stored_digest and app.db.shared and _is_stale(app, digest, faq)):
            _store(app, data, faq)
        elif dump_faq(faq) != stored:
            log.warning(_STALE, app.settings.intents, app.settings.intents)
    if app.db.shared:
        _last_seen(app).touch(0o600)
        _last_seen(app).write_text(digest)


def take_in_or_keep(app: Myna) -> str:
    """With a good copy to fall back on, a broken file is only reported. Returns what is wrong with it."""
    try:
        take_in(app)
    except (InputError, UserError) as error:
        if not app.knowledge.faq.intents:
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


def _is_stale(app: Myna, digest: str, faq: Faq) -> bool:
    """Each machine has a file of its own, and only the one where it was edited has the newest."""
    if _last_seen(app).exists():
        return _last_seen(app).read_text() == digest
    with app.db.read() as connection:
        replaced = records.SEEN_FILE.get(connection, digest)
        stored_at = float(state.get(connection, "faq_time") or 0)
    return bool(replaced) or is_starter(faq) or app.settings.intents.stat().st_mtime < stored_at


def _last_seen(app: Myna) -> Path:
    """Holds the digest that the file had when this machine last read it."""
    return app.settings.data_dir / f"intents-{sha256(bytes(app.settings.intents)).hexdigest()[:8]}.seen"


def _store(app: Myna, data: bytes, faq: Faq) -> None:
    for warning in faq.warnings:
        log.warning("%s: %s", app.settings.intents.name, warning)
    with app.changing() as connection:
        old, active = faq_of(state.get(connection, "faq")), edits.active(connection)
        beaten = {number: edit for number, edit in active.items() if overruled(edit, old, faq)}
        edits.overrule(connection, beaten)
        kept = with_edits(faq, (edit for number, edit in active.items() if number not in beaten))
        if lost := [edit.tag for edit in beaten.values() if _would_change(edit, kept)]:
            tags = ", ".join(dict.fromkeys(lost))
            log.warning("%s replaces what was edited in chat or the dashboard for: %s", app.settings.intents.name, tags)
            records.post_notice(connection, "notice.file_won", tags=tags)
        state.put(connection, "faq", dump_faq(faq))
        record_digest(connection, data)


def _would_change(edit: edits.Edit, faq: Faq) -> bool:
    """False for an edit that the file now has too, as after `myna export`."""
    return with_edits(faq, [edit]).intents.get(edit.tag) != faq.intents.get(edit.tag)


def _read(app: Myna, *, have_copy: bool) -> bytes | None:
    path = app.settings.intents
    try:
        return path.read_bytes()
    except FileNotFoundError:
        if not app.settings.config and path.name == "intents.json":
            return None if have_copy else starter_file("intents.json")
        if have_copy:
            log.warning("%s does not exist, so the database's copy is used. `myna export` writes it out.", path)
            return None
        raise UserError(f"{path} does not exist. `myna init` writes a starter, and `myna import` your own.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
