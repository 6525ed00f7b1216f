"""The key by which an exported file records the version of the FAQ that it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from nlp.faq.decoding import tidy_text
from nlp.faq.intents import Faq, Intent
from nlp.formats.builder import object_at, text_at

STAMP_KEY = "myna_export"


class Stamp(NamedTuple):
    version: str
    labelled: frozenset[str]
    """Digests of the patterns that the export made from labels, which its editor therefore did not add."""

    def without_labels(self, faq: Faq) -> Faq:
        intents = {}
        for tag, intent in faq.intents.items():
            patterns = tuple(text for text in intent.patterns if _digest(tag, text) not in self.labelled)
            if patterns or intent.responses or not intent.patterns:
                intents[tag] = replace(intent, patterns=patterns)
        return replace(faq, intents=intents)


def with_patterns(faq: Faq, labelled: Mapping[str, Sequence[str]]) -> Faq:
    intents = dict(faq.intents)
    for tag, texts in labelled.items():
        intent = intents.get(tag, Intent(tag))
        intents[tag] = replace(intent, patterns=tuple(dict.fromkeys([*intent.patterns, *map(tidy_text, texts)])))
    return replace(faq, intents=intents)


def stamped(faq: Faq, version: str, labelled: Mapping[str, Sequence[str]]) -> Faq:
    """With the labelled wordings of each tag as further patterns."""
    exported = with_patterns(faq, labelled)
    own = {tag: len(faq.intents[tag].patterns) if tag in faq.intents else 0 for tag in labelled}
    digests = " ".join(_digest(tag, text) for tag in labelled for text in exported.intents[tag].patterns[own[tag] :])
    stamp = {"version": version} | ({"labels": digests} if digests else {})
    return replace(exported, extra={**faq.extra, STAMP_KEY: stamp})


def unstamped(faq: Faq) -> tuple[Faq, Stamp | None]:
    found = object_at(dict(faq.extra), STAMP_KEY)
    stamp = Stamp(text_at(found, "version"), frozenset(text_at(found, "labels").split())) if found else None
    return replace(faq, extra={key: value for key, value in faq.extra.items() if key != STAMP_KEY}), stamp


def _digest(tag: str, text: str) -> str:
    return blake2b(f"{tag}\n{text}".encode(errors="replace"), digest_size=5).hexdigest()
