"""Importing into the FAQ and exporting it. An import is one change in the history, and also writes the intents file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings
from bot.store import changes, faq, labels
from bot.store.changes import Change, Editor, Revision
from bot.store.faq import StoredFaq
from bot.teaching import faq_file, history, own_words
from bot.teaching.describing import of_intents
from bot.teaching.history import Plan, Preview
from nlp import InputError
from nlp.faq.checks import capped, listed, warnings_about
from nlp.faq.intents import OFF_TOPIC, Faq, Intent
from nlp.faq.merging import Version, by_tag
from nlp.faq.renames import find_merges
from nlp.formats import importing
from nlp.formats.stamps import Stamp, stamped, unstamped, with_patterns
from nlp.text import normalise


@dataclass(frozen=True)
class ImportReport:
    faq: Faq
    """The FAQ after the import."""
    effect: Preview
    warnings: tuple[str, ...]
    """What was not carried over, then what the owner should know about the result."""
    replaced: bool
    change: Change | None = None
    backup: Path | None = None

    @property
    def counts(self) -> dict[str, int]:
        """What the new intents hold, or after a replacement the whole FAQ."""
        added = [one.new for one in of_intents(self.effect.revisions) if not one.before]
        intents = list(self.faq.intents.values()) if self.replaced else list(filter(None, added))
        responses = sum(len(texts) for intent in intents for texts in intent.responses.values())
        return {"intents": len(intents), "patterns": sum(len(one.patterns) for one in intents), "responses": responses}

    @property
    def altered(self) -> list[Revision]:
        """The intents that it changes or deletes."""
        return [revision for revision in of_intents(self.effect.revisions) if revision.before]


def import_faq(
    kb: KnowledgeBase, settings: Settings, person: str, imported: Faq, *, replace: bool = False, dry_run: bool = False
) -> ImportReport:
    """An export of this FAQ brings what its editor changed. Anything else only adds, unless it is to `replace`."""
    with kb.db.lock(faq_file.LOCK, wait=True):
        _take_in_first(kb, settings, replace)
        with kb.db.read() if dry_run else kb.changing() as connection:
            stored, since = faq.load(connection), changes.last_id(connection)
            plan, warnings = _plan(connection, stored, imported, replace)
            effect, result = history.preview(connection, stored, plan), plan.version.faq
            importing.check_usable(result, imported.warnings)
            told = capped((*imported.warnings, *warnings, *_cautions(effect), *warnings_about(result)))
            replaced = replace and bool(stored.version.intents)
            if dry_run:
                return ImportReport(result, effect, told, replaced)
            change, backup = history.record(connection, stored, plan, Editor(person, "import")), None
            if change or (replace and faq_file.last_version(connection).faq != result) or not settings.intents.exists():
                backup = faq_file.write(kb.db, connection, settings, stored, since)
            return ImportReport(result, effect, told, replaced, change, backup)


def exportable(kb: KnowledgeBase) -> Faq:
    """The FAQ, with the team's own labelled wordings as further patterns, and with a record of its version."""
    with kb.db.read() as connection:
        while True:
            mark, now = changes.last_mark(connection), faq.load(connection).version.faq
            if mark == changes.last_mark(connection):  # Nobody changed it in between.
                return stamped(now, mark, _team_wordings(connection, now))


def export_to_intents_file(kb: KnowledgeBase, settings: Settings, person: str) -> tuple[Faq, Path | None]:
    """The labelled wordings become patterns of the FAQ too. Returns it, and the file's backup."""
    with kb.db.lock(faq_file.LOCK, wait=True), kb.changing() as connection:
        stored, since = faq.load(connection), changes.last_id(connection)
        exported = with_patterns(stored.version.faq, _team_wordings(connection, stored.version.faq))
        history.record(connection, stored, _becoming(stored, exported), Editor(person, "export"))
        return exported, faq_file.write(kb.db, connection, settings, stored, since)


def _take_in_first(kb: KnowledgeBase, settings: Settings, replacing: bool) -> None:
    """The import will overwrite the file, so what was last saved there must be in the FAQ."""
    try:
        if settings.intents.exists():
            faq_file.take_in_locked(kb, settings)
    except (InputError, UserError) as error:
        if not replacing and not importing.is_empty(settings.intents):
            raise InputError(f"{error}\nNothing was imported. Mend that file, or replace it instead.") from None


def _plan(connection: Connection, stored: StoredFaq, imported: Faq, replacing: bool) -> tuple[Plan, Sequence[str]]:
    now = stored.version.faq
    imported, stamp = unstamped(imported)
    imported, warnings = own_words.without_members_words(connection, imported, now)
    if replacing:
        plan = _becoming(stored, importing.in_place_of(now, imported))
    elif stamp and (exported := changes.marked(connection, stamp.version)):
        plan = _edited_export(stored, changes.version_after(connection, stored, exported), imported, stamp, warnings)
    else:
        renamed = _under_todays_tags(connection, stored, imported)
        result = importing.added_to(now, renamed, faq_file.last_version(connection).faq)
        plan = _becoming(stored, result)
        warnings += result.warnings
    # An upload must not be a way to make the bot call a function.
    actions = {key: intent.action for key, intent in stored.version.intents.items()}
    new_code = {key: one for key, one in plan.version.intents.items() if one.action not in ("", actions.get(key))}
    if new_code:
        tags = listed(intent.tag for intent in new_code.values())
        warnings.append(f"Actions are left out, as only the intents file itself can name code: {tags}.")
    without = {key: replace(intent, action=actions.get(key, "")) for key, intent in new_code.items()}
    return replace(plan, version=replace(plan.version, intents={**plan.version.intents, **without})), warnings


def _becoming(stored: StoredFaq, wanted: Faq) -> Plan:
    version = replace(history.identify(stored, stored.version, wanted), attached=stored.version.attached)
    return Plan(version, find_merges(stored.version, version))


def _edited_export(stored: StoredFaq, base: Version, imported: Faq, stamp: Stamp, warnings: list[str]) -> Plan:
    importing.check_whole(base.faq, imported)
    edited = history.identify(stored, base, stamp.without_labels(imported))
    plan = history.carry_over(stored, base, edited)
    had, has = stored.version.intents, plan.version.intents
    if 2 * (deleted := len(had.keys() - has.keys() - plan.merged_into.keys())) > len(had):
        raise InputError(
            f"Nothing was imported: this export lacks {deleted:,} of the FAQ's {len(had):,} intents, which would be "
            "deleted. If you mean that, import it with --replace, or tick “Replace the FAQ instead” in the dashboard."
        )
    if gone := [intent.tag for key, intent in edited.intents.items() if key not in has and key not in stored.heirs]:
        warnings.append(
            f"These were removed after the export was made, and stay removed unless you undo that: {listed(gone)}."
        )
    return plan


def _under_todays_tags(connection: Connection, stored: StoredFaq, imported: Faq) -> Faq:
    """A sheet or a page that is imported again knows nothing of the renames and merges since."""
    former, intents = faq.former_tags(connection), []
    for tag, intent in imported.intents.items():
        key = 0 if tag in stored.version.ids else former.get(tag, 0)
        known = stored.version.intents.get(stored.heirs.get(key, key))
        if not known or set(intent.patterns).isdisjoint(known.patterns):
            intents.append(intent)
        else:
            intents.append(
                Intent(known.tag, intent.patterns) if key in stored.heirs else replace(intent, tag=known.tag)
            )
    return replace(imported, intents=by_tag(intents))


def _cautions(effect: Preview) -> list[str]:
    told = []
    if effect.overruled:
        told.append(f"The import replaces what was edited after the export was made: {listed(effect.overruled)}.")
    if effect.labels:
        told.append(f"Labels that lose their intent: {effect.labels:,}. Their questions return to review.")
    return told


def _team_wordings(connection: Connection, now: Faq) -> dict[str, list[str]]:
    """Labelled texts that the team wrote, by tag. Of several labels on one text the latest counts."""
    latest: dict[str, tuple[str, str]] = {}
    for message in labels.every(connection):
        reworded = message.rewording and not own_words.repeats(message, message.rewording)
        latest.pop(normalise(message.text), None)
        if not message.set_aside and (message.label == OFF_TOPIC or message.label in now.intents):
            for text in [message.text] * message.by_team + [message.rewording] * bool(reworded):
                latest[normalise(text) or text] = message.label, text
    wordings: dict[str, list[str]] = {}
    for tag, text in latest.values():
        wordings.setdefault(tag, []).append(text)
    return wordings
