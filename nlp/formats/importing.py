"""Brings an imported FAQ into the intents file."""

import dataclasses
import itertools
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from nlp.errors import InputError
from nlp.examples import OFF_TOPIC
from nlp.faq.checks import capped, listed, warnings_about
from nlp.faq.documents import check_size, load_json
from nlp.faq.intents import Faq, Intent
from nlp.faq.merging import merge
from nlp.faq.reading import faq_from, has_patterns
from nlp.faq.starter import is_starter
from nlp.faq.writing import dump_faq
from nlp.formats.files import locked, read_file, replacing
from nlp.formats.updating import update
from nlp.text import normalise

_SCHEMA_KEY = "$schema"


@dataclass(frozen=True)
class ImportReport:
    faq: Faq
    """What the intents file holds after the import."""
    new_intents: int
    new_patterns: int
    new_responses: int
    updated: int
    """How many entries took a changed answer or question from their page."""
    replaced: bool
    """Whether what the file held before is gone from it."""
    changed: bool
    warnings: tuple[str, ...]
    """What was not carried over, then what the owner should know about the result."""
    backup: Path | None = None


def import_faq(
    imported: Faq, path: Path, *, replace: bool = False, dry_run: bool = False, stored: Faq | None = None
) -> ImportReport:
    """Merges into the intents file at `path`, after keeping a backup. Of an unedited starter, only small talk stays.

    `stored` is the FAQ that serves while there is no such file. It counts as the file's contents.
    """
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(locked(path))
        report = _plan(imported, _current(path, replace) if path.exists() else stored or Faq({}), replace)
        data = dump_faq(report.faq).encode()
        check_size(len(data), f"With this import, {path.name}")
        if dry_run or not report.changed:
            return report
        backup = keep_backup(path, stored)
        with replacing(path) as file:
            file.write(data)
        return dataclasses.replace(report, backup=backup)


def keep_backup(path: Path, stored: Faq | None = None) -> Path | None:
    """Copies the file, or else what stands in for it, to `NAME.bak`, `NAME.bak2` and so on. None is overwritten."""
    if path.exists():
        data = read_file(path)
    elif stored and stored.intents and not is_starter(stored):
        data = dump_faq(stored).encode()
    else:
        return None
    names = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    with replacing(backup) as copy:
        if path.exists():
            shutil.copymode(path, copy.name)
        copy.write(data)
    return backup


def _current(path: Path, replace: bool) -> Faq:
    try:
        data = read_file(path)
        return faq_from(load_json(data, path.name), path.name) if data.strip() else Faq({})
    except InputError as error:
        if replace:
            return Faq({})
        raise InputError(f"{error}\nNothing was imported. Mend that file, or replace it instead of merging.") from None


def _plan(imported: Faq, current: Faq, replace: bool) -> ImportReport:
    leaves_starter = not replace and is_starter(current)
    replace = replace or leaves_starter
    schema = {key: value for key, value in current.extra.items() if key == _SCHEMA_KEY}
    before = Faq(_small_talk(current, imported) if leaves_starter else {}, extra=schema) if replace else current
    pages = update(before, imported)
    base, imported = pages.current, pages.imported
    # An upload must not be a way to make the bot call a function.
    new_code = [
        tag
        for tag, intent in imported.intents.items()
        if intent.action and not (tag in current.intents and current.intents[tag].action == intent.action)
    ]
    without_code = {tag: dataclasses.replace(imported.intents[tag], action="") for tag in new_code}
    result = merge(base, dataclasses.replace(imported, intents={**imported.intents, **without_code}))
    if not has_patterns(result):
        raise InputError(" ".join(["Nothing was imported: the FAQ would have no question.", *imported.warnings[:3]]))
    _check_trainable(result)
    warnings = [*imported.warnings, *pages.warnings, *_conflicts(base, imported)]
    if new_code:
        warnings.append(f"Actions are left out, as only the intents file itself can name code: {listed(new_code)}.")
    added = (after - before for before, after in zip(_counts(base), _counts(result), strict=True))
    return ImportReport(
        result,
        next(added),
        next(added),
        next(added),
        updated=pages.updated,
        replaced=replace and bool(current.intents),
        changed=result != dataclasses.replace(current, warnings=()),
        warnings=capped((*warnings, *warnings_about(result))),
    )


def _check_trainable(faq: Faq) -> None:
    from nlp.training import MAX_EXAMPLES, MAX_INTENTS

    examples = faq.examples()
    intents = len({tag for _, tag in examples} - {OFF_TOPIC})
    for count, limit, noun in ((intents, MAX_INTENTS, "intents"), (len(examples), MAX_EXAMPLES, "patterns")):
        if count > limit:
            raise InputError(
                f"Nothing was imported: the FAQ would have {count:,} {noun}, and Myna can train on at most {limit:,}. "
                "Merge or remove some."
            )


def _small_talk(starter: Faq, imported: Faq) -> dict[str, Intent]:
    """The starter's greeting, thanks and the like, apart from those that the import has its own intent for."""
    patterns = {normalise(pattern) for intent in imported.intents.values() for pattern in intent.patterns}
    return {
        tag: intent
        for tag, intent in starter.intents.items()
        if intent.small_talk and tag not in imported.intents and patterns.isdisjoint(map(normalise, intent.patterns))
    }


def _counts(faq: Faq) -> tuple[int, int, int]:
    intents = faq.intents.values()
    responses = sum(len(texts) for intent in intents for texts in intent.responses.values())
    return len(intents), sum(len(intent.patterns) for intent in intents), responses


def _conflicts(current: Faq, imported: Faq) -> Iterator[str]:
    answered_twice, overruled = [], []
    for tag, new in imported.intents.items():
        if not (old := current.intents.get(tag)):
            continue
        if old.responses and any(set(texts) - set(old.responses.get(key, ())) for key, texts in new.responses.items()):
            answered_twice.append(tag)
        pairs = [(old.context_set, new.context_set), (old.context_filter, new.context_filter)]
        if any(kept and other and kept != other for kept, other in pairs) or any(
            kept.get(key, other[key]) != other[key]
            for kept, other in ((old.title, new.title), (old.slots, new.slots))
            for key in other
        ):
            overruled.append(tag)
    if answered_twice:
        yield f"Old responses stay beside the imported ones, so delete any that is outdated: {listed(answered_twice)}."
    if overruled:
        yield f"Titles, contexts and slots stay as they were where the import has others: {listed(overruled)}."
