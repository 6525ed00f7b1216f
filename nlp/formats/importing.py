"""What an import makes of an FAQ where it only adds or wholly replaces, and the checks of any import's result."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nlp import InputError
from nlp.faq.checks import listed
from nlp.faq.decoding import check_size, load_json
from nlp.faq.intents import OFF_TOPIC, Faq, Intent
from nlp.faq.merging import join
from nlp.faq.reading import faq_from, has_patterns
from nlp.faq.starter import FINGERPRINT_KEY, is_starter
from nlp.faq.writing import dump_faq
from nlp.formats.files import read_file, replacing
from nlp.formats.updating import update
from nlp.text import normalise

_SCHEMA_KEY = "$schema"


def added_to(current: Faq, imported: Faq, file: Faq) -> Faq:
    """While the intents `file` is the unedited starter, its samples go. Small talk and what was edited since stay."""
    if is_starter(file):
        current = _without_samples(current, file, imported)
    pages = update(current, imported)
    warnings = *pages.warnings, *_conflicts(pages.current, pages.imported)
    return replace(join(pages.current, pages.imported), warnings=warnings)


def in_place_of(current: Faq, imported: Faq) -> Faq:
    schema = {key: value for key, value in current.extra.items() if key == _SCHEMA_KEY}
    return replace(imported, extra={**schema, **imported.extra})


def check_whole(exported: Faq, imported: Faq) -> None:
    """A sheet that has lost a column would otherwise delete every question or every answer."""
    for part in ("patterns", "responses"):
        had, has = (any(getattr(intent, part) for intent in faq.intents.values()) for faq in (exported, imported))
        if had and not has:
            raise InputError(f"Nothing was imported: this export has lost all its {part}. Is a column missing?")


def check_usable(faq: Faq, warnings: Sequence[str]) -> None:
    if not has_patterns(faq):
        raise InputError(" ".join(["Nothing was imported: the FAQ would have no question.", *warnings[:3]]))
    check_size(len(dump_faq(faq).encode()), "With this import, the intents file")
    _check_trainable(faq)


def is_empty(path: Path) -> bool:
    """Whether an intents file that cannot serve also has nothing to lose."""
    try:
        data = read_file(path)
        return not data.strip() or not faq_from(load_json(data, path.name), path.name).intents
    except InputError:
        return False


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


def _without_samples(current: Faq, starter: Faq, imported: Faq) -> Faq:
    """The greeting, thanks and the like go only where the import has its own intent for them."""
    patterns = {normalise(pattern) for intent in imported.intents.values() for pattern in intent.patterns}

    def stays(intent: Intent) -> bool:
        has_rival = intent.tag in imported.intents or not patterns.isdisjoint(map(normalise, intent.patterns))
        return intent != starter.intents.get(intent.tag) or (intent.small_talk and not has_rival)

    intents = {tag: intent for tag, intent in current.intents.items() if stays(intent)}
    named = {slot.entity for intent in intents.values() for slot in intent.slots.values()}
    entities = {name: entity for name, entity in current.entities.items() if name in named}
    return Faq(intents, (), entities, {key: value for key, value in current.extra.items() if key != FINGERPRINT_KEY})


def _conflicts(current: Faq, imported: Faq) -> Iterator[str]:
    answered_twice, overruled = [], []
    for tag, new in imported.intents.items():
        if not (old := current.intents.get(tag)):
            continue
        if old.responses and any(set(texts) - set(old.responses.get(key, ())) for key, texts in new.responses.items()):
            answered_twice.append(tag)
        pairs = [(old.context_set, new.context_set), (old.context_filter, new.context_filter)]
        pairs += [(old.until, new.until), (", ".join(old.only_in), ", ".join(new.only_in))]
        if any(kept and other and kept != other for kept, other in pairs) or any(
            kept.get(key, other[key]) != other[key]
            for kept, other in ((old.title, new.title), (old.slots, new.slots))
            for key in other
        ):
            overruled.append(tag)
    if answered_twice:
        yield f"Old responses stay beside the imported ones, so delete any that is outdated: {listed(answered_twice)}."
    if overruled:
        yield f"Titles, contexts, slots and limits stay as they were where the import has others: {listed(overruled)}."
