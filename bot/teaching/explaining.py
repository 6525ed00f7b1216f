"""Why the bot reads a text as it does, and where two intents get in each other's way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.knowledge.base import KnowledgeBase
from bot.knowledge.snapshot import Knowledge
from bot.store import browsing
from bot.store.models import TrainingExample
from nlp.calibration import Guess
from nlp.faq.intents import Intent
from nlp.features.ngrams import sketch
from nlp.text import normalise

NEAREST = 5

_SPELLED_PER_INTENT = 200
_ENCODED_PER_INTENT = 12
_CHECKED_PATTERNS = 40
"""The last ones. Each that the model has not learned yet must be encoded."""


class Explanation(NamedTuple):
    guess: Guess
    exact: str | None
    """The tag of a pattern or a label that equals the text, which then decides."""
    by_label: bool
    ranking: Sequence[tuple[str, float]]
    """The model's own, also where it does not decide."""
    nearest: Sequence[tuple[TrainingExample, float]]
    """Among what the model learned for its best guesses, each with its likeness to the text."""


class Overlap(NamedTuple):
    pattern: str
    tag: str
    exact: bool
    """The other intent has this very pattern. Otherwise the model would take the pattern for it."""


def explain(kb: KnowledgeBase, text: str) -> Explanation:
    knowledge = kb.current
    [guess], [modelled] = knowledge.understand([text]), knowledge.classify([text])
    ranking = [(tag, score) for tag, score in modelled.ranking if tag in knowledge.faq.intents]
    assert knowledge.model
    with kb.db.read() as connection:
        learned = browsing.examples_under(connection, knowledge.model.version, [tag for tag, _ in ranking[:3]])
    candidates = [example for examples in learned.values() for example in _spelled_like(text, examples)]
    vectors = knowledge.classifier.embed([text, *(example.text for example in candidates)])
    likeness = zip(candidates, np.clip(vectors[1:] @ vectors[0], 0, 1).tolist(), strict=True)
    exact = knowledge.known(text)
    by_label = exact is not None and knowledge.labels.get(normalise(text)) == exact
    return Explanation(guess, exact, by_label, ranking, sorted(likeness, key=lambda pair: -pair[1])[:NEAREST])


def overlaps(knowledge: Knowledge, intent: Intent) -> list[Overlap]:
    def rival(tag: str) -> bool:
        """A "yes" may stand under two tags as long as their contexts tell them apart."""
        other = knowledge.faq.intents.get(tag)
        return other is not None and tag != intent.tag and other.context_filter == intent.context_filter

    found = {
        pattern: Overlap(pattern, tag, exact=True)
        for pattern in intent.patterns
        for tag in filter(rival, knowledge.index.tags_of_pattern(normalise(pattern)))
    }
    checked = intent.patterns[-_CHECKED_PATTERNS:] if knowledge.model else ()
    for pattern, guess in zip(checked, knowledge.classifier.classify_unseen(checked) if checked else (), strict=True):
        if guess and guess.decision == "answer" and rival(guess.tag):
            found.setdefault(pattern, Overlap(pattern, guess.tag, exact=False))
    return list(found.values())


def _spelled_like(text: str, examples: Sequence[TrainingExample]) -> list[TrainingExample]:
    """A first choice by spelling, as encoding every example of a large intent would take seconds."""
    examples = examples[-_SPELLED_PER_INTENT:]
    vectors = sketch([text, *(example.text for example in examples)])
    return [examples[place] for place in np.argsort(-(vectors[1:] @ vectors[0]))[:_ENCODED_PER_INTENT]]
