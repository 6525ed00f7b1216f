"""Tells a batch of wrong labels from a batch of corrections.

Both disagree with the model. But where a model errs, the right intent is usually close behind its first guess, while
a wrong label names an intent that has nothing to do with the question.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nlp.examples import OFF_TOPIC
from nlp.guess import Guess

# Scores are in units of the live model's usual best score. These were chosen on training rows of the benchmark's sets.
_SUPPORT = 2.0
"""What the score of the label's own intent weighs against that of the first guess."""
_ALLOWED_ALONE = 0.3
_ALLOWED_CORROBORATED = 0.75
_ALLOWED_OFF_TOPIC = 1.1
_LEAST, _MOST = -0.2, 0.6
"""What one label can count for and against its batch, so that no few labels decide."""
_REFUSED = 2.0
_BLAMED = 0.1
_LOWEST_UNIT = 0.3


class Testimony(NamedTuple):
    """What is known about one label."""

    place: int
    tag: str
    witness: Guess | None
    """From a model that has not learned the label."""
    peers: Guess | None
    """From a model that has learned every other label of the batch."""
    usual: float
    """The live model's usual best score on a question that it has not seen."""
    copied: bool
    """Whether the same words stand under another tag."""


def blame(batch: Sequence[Testimony], *, refused: bool = False) -> list[int]:
    """The places of the labels that look wrong, the worst first. None if the batch as a whole looks honest."""
    disputed = [label for label in batch if label.copied or (label.witness and label.witness.tag != label.tag)]
    moves = {(label.witness.tag, label.tag) for label in disputed if label.witness and _lead(label) > _ALLOWED_ALONE}
    doubts = {label.place: _doubt(label, moves) for label in disputed}
    by_tag: dict[str, float] = defaultdict(float)
    for label in disputed:
        by_tag[label.tag] += doubts[label.place]
    if not refused and max([sum(by_tag.values()), *by_tag.values()]) < _REFUSED:
        return []
    odd = [label for label in disputed if _lead(label) > (_ALLOWED_ALONE if label.tag == OFF_TOPIC else _BLAMED)]
    return [label.place for label in sorted(odd, key=_lead, reverse=True)]


def _lead(label: Testimony) -> float:
    """How far the witness's first guess is ahead of the label."""
    if label.copied or not label.witness:
        return float("inf")
    scores = dict(label.witness.ranking)
    return (scores[label.witness.tag] - _SUPPORT * scores.get(label.tag, 0)) / max(label.usual, _LOWEST_UNIT)


def _doubt(label: Testimony, moves: set[tuple[str, str]]) -> float:
    # Labels that agree with each other may teach something new, unless they make two intents trade questions.
    traded = label.witness and (label.tag, label.witness.tag) in moves
    corroborated = label.peers and label.peers.tag == label.tag and not traded
    allowed = (
        _ALLOWED_OFF_TOPIC if label.tag == OFF_TOPIC else _ALLOWED_CORROBORATED if corroborated else _ALLOWED_ALONE
    )
    return min(max(_lead(label) - allowed, _LEAST), _MOST)
