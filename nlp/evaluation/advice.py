"""What an owner can mend in the FAQ, found by cross-validation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from nlp.evaluation.measures import Outcome
from nlp.evaluation.validation import duplicates
from nlp.faq.intents import OFF_TOPIC, Example

ENOUGH_PATTERNS = 4
_OVERLAPPING = 0.2
"""The share of two intents' examples that are taken for the other."""
_RESEMBLING = 0.3
_MISLABELLED_LEAD = 0.3
_NAMED = 5


@dataclass(frozen=True)
class Advice:
    kind: Literal["conflict", "mislabelled", "overlap", "few_patterns"]
    tags: tuple[str, ...]
    message: str


def advise(examples: Sequence[Example], outcomes: Sequence[Outcome]) -> list[Advice]:
    """The surest findings first."""
    groups = duplicates(examples)
    sizes = Counter(example.tag for group in groups for example in group)
    return [*_conflicts(groups), *_mislabelled(outcomes, sizes), *_overlaps(outcomes, sizes), *_thin(sizes)]


def _conflicts(groups: Sequence[Sequence[Example]]) -> Iterator[Advice]:
    for group in groups:
        if len(tags := tuple(example.tag for example in group)) > 1:
            yield Advice("conflict", tags, f'"{group[0].text}" stands under {_listed(tags)}. Keep it under one.')


def _mislabelled(outcomes: Sequence[Outcome], sizes: Counter[str]) -> Iterator[Advice]:
    for (text, tag), guess in sorted(outcomes, key=lambda outcome: -outcome[1].confidence):
        lead = guess.ranking[0][1] - dict(guess.ranking).get(tag, 0.0)
        # An intent's only pattern has nothing of its own to resemble.
        if guess.decision == "answer" and lead >= _MISLABELLED_LEAD and sizes[tag] > 1:
            message = f'"{text}" is under "{tag}", but reads like "{guess.tag}". Check its tag.'
            yield Advice("mislabelled", (tag, guess.tag), message)


def _overlaps(outcomes: Sequence[Outcome], sizes: Counter[str]) -> Iterator[Advice]:
    mixed = Counter(
        tuple(sorted((tag, guess.tag)))
        for (_, tag), guess in outcomes
        if tag not in (guess.tag, OFF_TOPIC) and guess.ranking[0][1] >= _RESEMBLING
    )
    for (one, other), count in mixed.most_common():
        if count >= max(2, _OVERLAPPING * (sizes[one] + sizes[other])):
            message = (
                f'"{one}" and "{other}" overlap: {count} of their {sizes[one] + sizes[other]} patterns are taken '
                "for the other. Merge them, or word their patterns further apart."
            )
            yield Advice("overlap", (one, other), message)


def _thin(sizes: Counter[str]) -> Iterator[Advice]:
    """One piece of advice for all the intents of a size."""
    for size in range(1, ENOUGH_PATTERNS):
        if tags := tuple(tag for tag, count in sizes.items() if count == size and tag != OFF_TOPIC):
            named = _listed(tags[:_NAMED]) + (f" and {len(tags) - _NAMED} more" if len(tags) > _NAMED else "")
            patterns = "1 pattern" if size == 1 else f"{size} patterns"
            message = f"Only {patterns} in {named}. Give an intent at least {ENOUGH_PATTERNS}, in different words."
            yield Advice("few_patterns", tags, message)


def _listed(tags: Sequence[str]) -> str:
    return ", ".join(f'"{tag}"' for tag in tags)
