"""Guesses held against the truth. Shares run from 0 to 1, and are None where there was nothing to count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC, Example

Outcome = tuple[Example, Guess]

_SAFE_SHARE = 0.1
_TEXTS_SHOWN = 3


@dataclass(frozen=True)
class IntentScore:
    tag: str
    examples: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    tag: str
    guessed: str
    count: int
    texts: list[str]


@dataclass(frozen=True)
class Measures:
    on_topic: int
    off_topic: int
    accuracy: float | None
    macro_f1: float | None
    answered_right: float | None
    answered_wrong: float | None
    butts_in: float | None
    """Off-topic messages that got an answer."""
    butts_in_overheard: float | None
    """Off-topic messages that would have got an answer even if only overheard."""
    safe_answers: float | None
    """On-topic messages answered right at the threshold that lets a tenth of the off-topic ones through."""
    intents: list[IntentScore]
    """Weakest first."""
    confusions: list[Confusion]
    """Most frequent first."""


def measure(outcomes: Iterable[Outcome]) -> Measures:
    on_topic: list[Outcome] = []
    off_topic: list[Guess] = []
    for example, guess in outcomes:
        if example.tag == OFF_TOPIC:
            off_topic.append(guess)
        else:
            on_topic.append((example, guess))
    judged = [(guess.tag == example.tag, guess) for example, guess in on_topic]
    safe_answers = None
    if off_topic:
        bar = np.quantile([guess.confidence for guess in off_topic], 1 - _SAFE_SHARE, method="higher")
        safe_answers = _mean([right and guess.confidence > bar for right, guess in judged])
    intents = _by_intent(on_topic)
    return Measures(
        on_topic=len(on_topic),
        off_topic=len(off_topic),
        accuracy=_mean([right for right, _ in judged]),
        macro_f1=_mean([intent.f1 for intent in intents]),
        answered_right=_mean([right and guess.decision == "answer" for right, guess in judged]),
        answered_wrong=_mean([not right and guess.decision == "answer" for right, guess in judged]),
        butts_in=_mean([guess.decision == "answer" for guess in off_topic]),
        butts_in_overheard=_mean([guess.certain for guess in off_topic]),
        safe_answers=safe_answers,
        intents=intents,
        confusions=_confusions(on_topic),
    )


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None


def _by_intent(outcomes: Sequence[Outcome]) -> list[IntentScore]:
    if not outcomes:
        return []
    truth, guessed = [example.tag for example, _ in outcomes], [guess.tag for _, guess in outcomes]
    tags = sorted(set(truth))
    columns = precision_recall_fscore_support(truth, guessed, labels=tags, zero_division=0)
    rows = zip(tags, *(column.tolist() for column in columns), strict=True)
    scores = [IntentScore(tag, int(count), precision, recall, f1) for tag, precision, recall, f1, count in rows]
    return sorted(scores, key=lambda score: score.f1)


def _confusions(outcomes: Sequence[Outcome]) -> list[Confusion]:
    mistaken = defaultdict(list)
    for example, guess in outcomes:
        if guess.tag != example.tag:
            mistaken[example.tag, guess.tag].append(example.text)
    pairs = [Confusion(*pair, len(texts), texts[:_TEXTS_SHOWN]) for pair, texts in mistaken.items()]
    return sorted(pairs, key=lambda pair: -pair.count)
