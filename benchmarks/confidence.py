"""Fits the weights of nlp/models/semantic/confidence.py. It reads validation data alone, and never a test file."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.forums import COMMUNITIES, Trial, as_messages, forum, rephrased
from benchmarks.harness import Bench, Row
from nlp.classifier import Classifier
from nlp.faq.intents import OFF_TOPIC, Example
from nlp.models.semantic.confidence import WEIGHTS
from nlp.settings import NO_ENCODER, ModelSettings

_WRONG_ANSWER = 3
"""How many right answers it takes to make up for one that is another intent's."""
_BY_SET = {"faq_stack": 0.2, "long_meqsum": 2.0, "massive_ko": 1.9, "massive_zh": 1.9}
_FORUM, _FORUM_WITH_WORDINGS, _NEAR_MISS = 0.9, 1.2, 0.4
_SHAPES = ((5, 4), (14, 4), (14, 4), (25, 1), (30, 10))
"""Intents, and the patterns of each."""
_ON_TOPIC, _OFF_TOPIC = 600, 150


class Case(NamedTuple):
    clues: dict[str, float]
    right: bool
    weight: float


def run(bench: Bench) -> Iterator[Row]:
    trials = list(validation_trials(bench))
    encoded = [case for trial in trials for case in cases(trial, trial.classifier(ModelSettings()))]
    spelled = [case for trial in trials for case in cases(trial, trial.classifier(ModelSettings(encoder=NO_ENCODER)))]
    english = [case for case in encoded if "unexplained" in case.clues]
    others = [case for case in encoded if "unexplained" not in case.clues]
    found = {"english_tokens": english, "english": english, "multilingual": others, "spelling": spelled}
    for basis, weights in WEIGHTS.items():
        yield {"Basis": basis} | fit(found[basis], list(weights))


def validation_trials(bench: Bench) -> Iterator[Trial]:
    for folder in (bench.data / "support_ytdl", *sorted(COMMUNITIES.glob("*/"))):
        yield from (forum(folder, wordings=wordings) for wordings in (False, True))
    yield from (rephrased(bench, name, "valid") for name in ("faq_stack", "long_meqsum"))
    for name in ("clinc150", "banking77", "massive_ko", "massive_zh"):
        chance, pool = random.Random(0), bench.examples(name, "train_10")
        unused = bench.examples(name, "valid") or sorted(set(bench.examples(name, "train")).difference(pool))
        off_topic = bench.examples(name, "oos_valid") + bench.examples(name, "oos_train")
        tags = sorted({tag for _, tag in pool})
        for intents, patterns in (*_SHAPES, (len(tags) if off_topic else len(tags) * 9 // 10, 10)):
            chosen = chance.sample(tags, intents)
            examples = [row for tag in chosen for row in _some([r for r in pool if r.tag == tag], patterns, chance)]
            others = off_topic + [Example(text, OFF_TOPIC) for text, tag in unused if tag not in chosen]
            asked = _some([row for row in unused if row.tag in chosen], _ON_TOPIC, chance)
            yield Trial(
                f"{name} {intents}x{patterns}", examples, as_messages(asked + _some(others, _OFF_TOPIC, chance))
            )


def cases(trial: Trial, classifier: Classifier) -> list[Case]:
    """A trial's covered messages weigh one in all, and its uncovered ones enough that about a tenth get an answer.

    Those of a well-taught FAQ of one-line requests weigh least: they are other intents' messages, which come closer
    and more often than the off-topic messages that a live bot gets.
    """
    found, baseline = [], classifier.manifest.calibration.baseline
    uncovered = _BY_SET.get(trial.name.split()[0], 1) * math.exp(-1.2 * baseline["depth"] - 0.6 * baseline["size"])
    if any(message.kind == "chatter" for message in trial.messages):
        uncovered = _FORUM_WITH_WORDINGS if baseline["depth"] else _FORUM
    for kinds, mistake in (("post short", _WRONG_ANSWER), ("uncovered", uncovered), ("opposite chatter", _NEAR_MISS)):
        messages = [message for message in trial.messages if message.kind in kinds.split()]
        for message, guess in zip(messages, classifier.classify([text for text, *_ in messages]), strict=True):
            right = guess.tag in message.tags
            if right or not guess.doubted:
                found.append(Case({**baseline, **guess.clues}, right, (1 if right else mistake) / len(messages)))
    return found


def fit(found: Sequence[Case], names: Sequence[str]) -> dict[str, float]:
    clues = np.array([[case.clues[name] for name in names] for case in found])
    regression = LogisticRegression(C=1000, fit_intercept=False, solver="newton-cholesky")
    regression.fit(clues, [case.right for case in found], [case.weight for case in found])
    return dict(zip(names, regression.coef_[0].round(2).tolist(), strict=True))


def _some(rows: Sequence[Example], most: int, chance: random.Random) -> list[Example]:
    return chance.sample(rows, min(most, len(rows)))
