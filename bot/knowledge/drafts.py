"""The drafts as the FAQ's history keeps them: attached to an intent, apart from its patterns."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.store.faq import WHOLE_FAQ, StoredFaq
from nlp.faq.intents import OFF_TOPIC, Example

WORDINGS, NEAR_MISSES = KINDS = "drafts", "near_misses"


class StoredDraft(NamedTuple):
    owner: int
    """The id of its intent, which may have taken it over in a merge."""
    kind: str
    text: str


def in_force(stored: StoredFaq) -> Iterator[StoredDraft]:
    """Without those of removed intents, which return if the removal is undone."""
    for (key, kind), texts in sorted(stored.version.attached.items()):
        owner = stored.heirs.get(key, key)
        if kind in KINDS and (owner in stored.version.intents or owner == WHOLE_FAQ):
            yield from (StoredDraft(owner, kind, text) for text in texts)


def examples(stored: StoredFaq) -> list[Example]:
    return [
        Example(text, stored.tags[owner] if kind == WORDINGS else OFF_TOPIC) for owner, kind, text in in_force(stored)
    ]
