"""Tells a batch of wrong labels from a batch of corrections.

Both disagree with the model. But where a model errs, the right intent is usually close behind its first guess, while
a wrong label names an intent that has nothing to do with the question.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC
from nlp.lookup import Neighbour, support_of


class _Scale(NamedTuple):
    allowed: float
    """Up to this lead of the model's first guess, a label speaks for its batch, and beyond it against."""
    most: float
    """The most that it can count against its batch, so that no one or two labels decide."""


# Leads are in units of the live model's usual best score. All were chosen on training rows of the benchmark's sets.
_ALONE = _Scale(0.1, 0.4)
_CORRECTING = _Scale(0.45, 0.5)
_CORROBORATED = _Scale(0.85, 0.4)
_COPIED = _Scale(0, 0.7)
_BLUNT_AND_SURE, _BLUNT_AND_UNSURE = _Scale(0.5, 0.3), _Scale(0.5, 0)
_MOST_IN_FAVOUR = 0.2
_AGREEMENT = 0.02
"""What a label that the model agrees with counts for its batch: a large honest batch has a few odd labels too."""
_SUPPORT = 1.5
"""What the score of the label's own intent weighs against that of the first guess."""
_REFUSED = 1.9
_BLAMED = 0.1
_CLEAR = 0.4
_LOWEST_UNIT = 0.3
# An off-topic label is weighed by the witness's confidence instead, since the answers that deserve one are seldom sure.
_SILENCED = 0.93
_SILENCING_STEP, _SILENCING_RANGE = 0.3, (-0.03, 0.7)
"""What each unit of log odds beyond that confidence counts against the batch, and the least and most that it can."""
_WORTH_A_LOOK = 0.9
_OUTVOTING = 0.2
"""The support from which other labels put one in doubt: that of one label with a cosine of about 0.72."""


class LabelEvidence(NamedTuple):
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
    blunt: bool
    """Whether the witness is a softmax, which leaves a close second hardly any score and so proves less."""


def blame(batch: Sequence[LabelEvidence], *, refused: bool = False) -> list[int]:
    """The places of the labels that look wrong, the worst first. Empty if the batch as a whole looks honest."""
    disputed = [label for label in batch if label.copied or (label.witness and label.witness.tag != label.tag)]
    moves = {(label.witness.tag, label.tag) for label in disputed if label.witness and _lead(label) > _CLEAR}
    doubts = {label.place: _doubt(label, moves) for label in disputed}
    by_tag: dict[str, float] = defaultdict(float)
    for label in disputed:
        by_tag[label.tag] += doubts[label.place]
    overall = sum(by_tag.values()) - _AGREEMENT * (len(batch) - len(disputed))
    if not refused and max([overall, *by_tag.values()]) < _REFUSED:
        return []
    return [label.place for label in sorted(filter(_is_odd, disputed), key=_lead, reverse=True)]


def rival_of(tag: str, guess: Guess, neighbours: Sequence[Neighbour], *, rated_wrong: bool) -> str | None:
    """The tag that one label should perhaps have had, by the FAQ's guess for its text or by the labels around it."""
    answered = guess.decision == "answer"
    if answered and guess.tag == tag:
        return None
    sure = guess.certain or (answered and tag == OFF_TOPIC and guess.confidence >= _WORTH_A_LOOK)
    if sure and not rated_wrong:
        return guess.tag
    support = support_of(neighbours)
    best = max(support, key=support.__getitem__, default=tag)
    return best if support.get(best, 0) >= max(_OUTVOTING, 2 * support.get(tag, 0)) else None


def _is_odd(label: LabelEvidence) -> bool:
    if label.tag == OFF_TOPIC and label.witness and not label.copied:
        return label.witness.decision == "answer"
    return _lead(label) > _BLAMED


def _lead(label: LabelEvidence) -> float:
    """How far the witness's first guess is ahead of the label."""
    if label.copied or not label.witness:
        return float("inf")
    scores = dict(label.witness.ranking)
    return (scores[label.witness.tag] - _SUPPORT * scores.get(label.tag, 0)) / max(label.usual, _LOWEST_UNIT)


def _doubt(label: LabelEvidence, moves: set[tuple[str, str]]) -> float:
    if label.tag == OFF_TOPIC and label.witness and not (label.copied or label.blunt):
        beyond = _log_odds(label.witness.confidence) - _log_odds(_SILENCED)
        return min(max(_SILENCING_STEP * beyond, _SILENCING_RANGE[0]), _SILENCING_RANGE[1])
    scale = _scale(label, moves)
    return min(max(_lead(label) - scale.allowed, -_MOST_IN_FAVOUR), scale.most)


def _log_odds(share: float) -> float:
    return math.log(max(share, 1e-9) / max(1 - share, 1e-9))


def _scale(label: LabelEvidence, moves: set[tuple[str, str]]) -> _Scale:
    if label.copied:
        return _COPIED
    answered = label.witness and label.witness.decision == "answer"
    if label.blunt:
        return _BLUNT_AND_SURE if answered and label.tag != OFF_TOPIC else _BLUNT_AND_UNSURE
    # Labels that agree with each other may teach something new, unless they make two intents trade questions.
    traded = label.witness and (label.tag, label.witness.tag) in moves
    if label.peers and label.peers.tag == label.tag and not traded:
        return _CORROBORATED
    return _CORRECTING if answered else _ALONE
