"""Putting a change to the FAQ into words, for chat, the dashboard and the command line alike."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from bot.i18n import Markdown, Words, lines, shorten
from bot.store.changes import INTENT, SHARED, Change, Revision
from bot.teaching.history import Preview
from nlp.faq.intents import Intent
from nlp.faq.writing import intent_as_json

Kind = Literal[
    "create", "remove", "rename", "merge", "add_patterns", "remove_patterns", "responses", "title", "settings"
]

_LISTED = 4
_QUOTED = 2
"""So that the details fit into one message on any platform."""


class Difference(NamedTuple):
    kind: Kind
    removed: Sequence[str] = ()
    added: Sequence[str] = ()
    language: str = ""


class Touched(NamedTuple):
    """The tags of the intents that a change adds, changes and deletes."""

    added: list[str]
    changed: list[str]
    deleted: list[str]


def touched_by(revisions: Sequence[Revision]) -> Touched:
    touched = Touched([], [], [])
    for revision in of_intents(revisions):
        kind = touched.added if not revision.before else touched.changed if revision.after else touched.deleted
        kind.append(revision.tag)
    return touched


def of_intents(revisions: Sequence[Revision]) -> list[Revision]:
    return [revision for revision in revisions if revision.part == INTENT]


def differences(revision: Revision) -> list[Difference]:
    old, new = revision.old, revision.new
    if old and new:
        return list(differences_between(old, new))
    blank = Intent(revision.tag, small_talk=bool((old and old.small_talk) or (new and new.small_talk)))
    kind: Kind = "create" if new else "merge" if revision.heir else "remove"
    return [Difference(kind), *differences_between(old or blank, new or blank)]


def differences_between(old: Intent, new: Intent) -> Iterator[Difference]:
    if old.tag != new.tag:
        yield Difference("rename", [old.tag], [new.tag])
    if added := _without(new.patterns, old.patterns):
        yield Difference("add_patterns", added=added)
    if removed := _without(old.patterns, new.patterns):
        yield Difference("remove_patterns", removed)
    titles = [{language: (text,) for language, text in intent.title.items()} for intent in (old, new)]
    yield from _by_language("responses", old.responses, new.responses)
    yield from _by_language("title", *titles)
    yield from _by_language("settings", {"": _settings(old)}, {"": _settings(new)})


def summary(words: Words, revisions: Sequence[Revision]) -> Markdown:
    """In one line."""
    intents = of_intents(revisions)
    merged = next((revision for revision in intents if revision.heir and not revision.after), None)
    heir = next((revision for revision in intents if merged and revision.intent_id == merged.heir), None)
    if merged and len(intents) <= 1 + bool(heir):
        return words("history.merge_into", tag=merged.tag, new=heir.tag) if heir else _in_short(words, merged)
    if intents[1:]:
        counts = {name: len(tags) for name, tags in touched_by(intents)._asdict().items()}
        return words("history.many", **counts)
    if intents:
        return _in_short(words, intents[0])
    kinds = Counter(revision.part for revision in revisions)
    return Markdown("; ".join(words(f"history.{kind}", count=count) for kind, count in (kinds or {SHARED: 0}).items()))


def headline(words: Words, change: Change) -> Markdown:
    what = summary(words, change.revisions)
    what = words("history.undid", id=change.undoes, what=what) if change.undoes else what
    return words("history.since_undone", what=what) if change.undone else what


def origin(words: Words, change: Change, name: str) -> str:
    """Who made a change, and where."""
    source = words.phrases[f"history.source_{change.source}"]
    return f"{name} ({source})" if name else source


def details(words: Words, revisions: Sequence[Revision]) -> Markdown:
    """The first intents, each with the first texts that go and come."""
    intents, told = of_intents(revisions), []
    for revision in intents[:_LISTED]:
        found = differences(revision)
        gone, come = ([text for one in found for text in getattr(one, side)] for side in ("removed", "added"))
        told.append(words("history.item", what=_in_short(words, revision)))
        for phrase, texts in (("history.text_goes", gone), ("history.text_comes", come)):
            told += [words(phrase, text=shorten(text, 80)) for text in texts[-_QUOTED:]]
            told += [words("list.more", count=len(texts) - _QUOTED)] if texts[_QUOTED:] else []
    told += [words("list.more", count=len(intents) - _LISTED)] if intents[_LISTED:] else []
    return lines(told) or summary(words, revisions)


def renamed(words: Words, change: Change, new: str) -> Markdown:
    """What a rename or a merge did."""
    gone = next(revision for revision in change.revisions if revision.former_tag)
    return words("rename.merged" if gone.heir else "rename.done", old=gone.former_tag, new=new)


def cautions(words: Words, preview: Preview) -> list[Markdown]:
    told = [words("history.overrules", tags=shorten(", ".join(preview.overruled), 200))] if preview.overruled else []
    return told + ([words("history.orphans", count=preview.labels)] if preview.labels else [])


def _in_short(words: Words, revision: Revision) -> Markdown:
    first, *others = dict.fromkeys(difference.kind for difference in differences(revision)) or ["edit"]
    kind = "edit" if others and revision.before and revision.after and first != "rename" else first
    return words(f"history.{kind}", tag=revision.tag, old=revision.former_tag)


def _by_language(kind: Kind, *sides: Mapping[str, Sequence[str]]) -> Iterator[Difference]:
    for language in {**sides[0], **sides[1]}:
        old, new = (side.get(language, ()) for side in sides)
        if set(old) != set(new):
            yield Difference(kind, _without(old, new), _without(new, old), language)


def _settings(intent: Intent) -> list[str]:
    """Its other keys, as the intents file has them."""
    others = intent_as_json(intent).items()
    shown = "tag", "patterns", "responses", "title", "small_talk"
    told = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in others if key not in shown]
    return told + (["small_talk: true"] if intent.small_talk else [])


def _without(texts: Sequence[str], others: Sequence[str]) -> list[str]:
    unwanted = set(others)
    return [text for text in texts if text not in unwanted]
