"""Takes the owner's intents file into the database, which keeps the last good copy."""

import logging
from hashlib import sha256

from bot.app import Myna
from bot.errors import UserError
from bot.knowledge.loading import faq_of
from bot.knowledge.overlay import overruled, with_edits
from bot.starter import starter_file
from bot.store import edits, notices, state
from nlp.errors import InputError
from nlp.faq.intents import Faq
from nlp.faq.reading import parse_faq
from nlp.faq.writing import dump_faq

log = logging.getLogger(__name__)


def take_in(app: Myna) -> None:
    """Raises for a file that cannot serve, and then changes nothing."""
    with app.db.read() as connection:
        digest = state.get(connection, "faq_digest")
    if (data := _read(app, have_copy=bool(digest))) is None or sha256(data).hexdigest() == digest:
        return
    faq = parse_faq(data, str(app.settings.intents))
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
            notices.post(connection, "notice.file_won", tags=tags)
        state.put(connection, "faq", dump_faq(faq))
        state.put(connection, "faq_digest", sha256(data).hexdigest())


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
