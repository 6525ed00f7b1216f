"""Recognising an intent by its content, where a file has given it another tag."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from nlp.faq.intents import OFF_TOPIC, Intent
from nlp.faq.merging import Version
from nlp.text import normalise

K = TypeVar("K")

_TELLING_BYTES = 25
"""A shorter answer, such as "Yes.", may well belong to an unrelated question."""


def find_renames(gone: Collection[Intent], new: Collection[Intent]) -> dict[str, str]:
    """The former tag of each new intent that has much the same content as one that went."""
    if not gone or not new:
        return {}
    before, after = ({one.tag: _content(one) for one in side if one.tag != OFF_TOPIC} for side in (gone, new))
    former: dict[str, str] = {}
    taken = set()
    for (old, tag), count in _overlaps(before, after).most_common():
        if 2 * count >= min(len(before[old]), len(after[tag])) and tag not in former and old not in taken:
            former[tag] = old
            taken.add(old)
    return former


def find_merges(before: Version, after: Version) -> dict[int, int]:
    """For each intent that went, the one that most of its patterns have moved to, if there is one."""
    gone = {
        key: set(intent.patterns)
        for key, intent in before.intents.items()
        if key not in after.intents and intent.tag != OFF_TOPIC
    }
    gained = {
        key: set(intent.patterns).difference(before.intents[key].patterns if key in before.intents else ())
        for key, intent in (after.intents.items() if gone else ())
    }
    return {old: heir for (old, heir), count in _overlaps(gone, gained).items() if 2 * count > len(gone[old])}


def _content(intent: Intent) -> set[str]:
    answers = (text for texts in intent.responses.values() for text in texts)
    telling = (text for text in answers if len(text.encode(errors="replace")) >= _TELLING_BYTES)
    return {normalise(text) or text for text in (*intent.patterns, *telling)}


def _overlaps(before: Mapping[K, set[str]], after: Mapping[K, set[str]]) -> Counter[tuple[K, K]]:
    """How many texts each pair shares. A text that several intents have tells nothing."""
    old, new = _sole_owners(before), _sole_owners(after)
    return Counter((owner, new[text]) for text, owner in old.items() if text in new)


def _sole_owners(texts_by_owner: Mapping[K, Iterable[str]]) -> dict[str, K]:
    counts = Counter(text for texts in texts_by_owner.values() for text in texts)
    return {text: owner for owner, texts in texts_by_owner.items() for text in texts if counts[text] == 1}
