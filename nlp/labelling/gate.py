"""Decides whether a new model may replace the live one.

A model always agrees with what it has learned, so all the evidence is guesses made without the text in question.
"""

import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from nlp.calibration import Guess
from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.labelling.label_noise import LabelEvidence, blame
from nlp.text import normalise

T = TypeVar("T")

_COMPARED = 2000
_REPORTED = 200
_CLEAR_LOSS = 0.1
"""The share of known questions that a model must lose to be clearly worse."""
_BEYOND_CHANCE = 2.5
"""In standard deviations."""


class Verdict(NamedTuple):
    accepted: bool
    blamed: Sequence[int] = ()
    """The places of the labels that look wrong."""
    changed: Sequence[tuple[str, str, str]] = ()
    """Known questions as (text, tag before, tag after), with "" for no answer."""


class _Known(NamedTuple):
    """An example of the live model, with its tag now, if it still has one, and each model's held-out guess."""

    text: str
    tag_before: str
    tag_after: str | None
    before: Guess | None
    after: Guess | None


def judge(
    old: Sequence[Example],
    new: Sequence[Example],
    suspects: Collection[int],
    live: Classifier,
    candidate: Classifier,
    confirmed: Collection[int] = (),
) -> Verdict:
    """`old` trained `live`, and `new` trained `candidate`.

    `suspects` and `confirmed` are the places in `new` of the labels that `live` has not learned. Only suspects may be
    blamed, and what a confirmed label does to the model is taken as meant.
    """
    known = _known(old, new, live, candidate)
    witnesses = _Witnesses(old, new, suspects, live, candidate, known)
    sample = _sample(sorted(suspects), _COMPARED // 4)
    blamed = blame(witnesses.hear(sample))
    meant = {*candidate.tags}.difference(live.tags) | {new[place].tag for place in confirmed}
    worse = _recipe(live) == _recipe(candidate) and _clearly_worse(known, meant, _shrunk(old, new))
    if worse or (blamed and len(sample) < len(suspects)):
        blamed = blame(witnesses.hear(sorted(suspects)), refused=True)
    return Verdict(not (blamed or worse), blamed, _changed(known, live, candidate))


class _Witnesses:
    """The live model has seen no suspect label, so it judges them. Where the FAQ has moved on, the candidate does."""

    def __init__(
        self,
        old: Sequence[Example],
        new: Sequence[Example],
        suspects: Collection[int],
        live: Classifier,
        candidate: Classifier,
        known: Sequence[_Known],
    ) -> None:
        self._new, self._live, self._candidate = new, live, candidate
        trusted = {new[place] for place in set(range(len(new))).difference(suspects)}
        self._widened = {tag for _, tag in trusted.difference(old)}
        self._narrowed = {tag for _, tag in set(old) - trusted}
        self._tags_of: dict[str, set[str]] = defaultdict(set)
        for text, tag in trusted if suspects else ():
            self._tags_of[normalise(text) or text].add(tag)
        scores = [_best(one.before) for one in known if one.before]
        self._usual = statistics.median(scores) if scores else 1.0

    def hear(self, places: Sequence[int]) -> list[LabelEvidence]:
        texts = [self._new[place].text for place in places]
        guesses = zip(places, self._live.classify_unseen(texts), self._candidate.classify_unseen(texts), strict=True)
        heard = []
        for place, before, after in guesses:
            text, tag = self._new[place]
            outdated = not before or tag in self._widened or before.tag in self._narrowed
            copied = tag not in self._tags_of.get(normalise(text) or text, {tag})
            witness, model = (after, self._candidate) if outdated else (before, self._live)
            heard.append(
                LabelEvidence(place, tag, witness, after, self._usual, copied, model.manifest.kind != "semantic")
            )
        return heard


def _known(old: Sequence[Example], new: Sequence[Example], live: Classifier, candidate: Classifier) -> list[_Known]:
    kept, tags = set(new), dict(new)
    examples = _sample([one for one in old if one not in kept], _COMPARED // 2)
    examples += _sample([one for one in old if one in kept], _COMPARED)
    shared = [text for text, _ in examples if text in tags]
    after = dict(zip(shared, candidate.classify_unseen(shared), strict=True))
    return [
        _Known(text, tag, tag if (text, tag) in kept else tags.get(text), before, after.get(text))
        for (text, tag), before in zip(examples, live.classify_unseen([text for text, _ in examples]), strict=True)
    ]


def _clearly_worse(known: Sequence[_Known], meant: Collection[str], shrunk: Collection[str]) -> bool:
    """A sign test. It leaves out what an intent loses by being cut down, and what a `meant` tag takes from it."""
    outcomes = [
        (one.before.tag == one.tag_before) - (one.after.tag == one.tag_after)
        for one in known
        if one.before and one.after and one.after.tag not in meant and one.tag_after not in shrunk
    ]
    loss, chance = sum(outcomes), math.sqrt(sum(map(abs, outcomes)))
    return loss > max(_BEYOND_CHANCE * chance, _CLEAR_LOSS * len(outcomes))


def _shrunk(old: Sequence[Example], new: Sequence[Example]) -> set[str]:
    before, after = (Counter(tag for _, tag in examples) for examples in (old, new))
    return {tag for tag, count in after.items() if count == 1 or count < before[tag]}


def _changed(known: Sequence[_Known], live: Classifier, candidate: Classifier) -> list[tuple[str, str, str]]:
    """Asking both models everything would take longer than training, so the held-out guesses say where to look."""

    def calm(one: _Known) -> tuple[bool, bool]:
        steady = one.before and one.after and one.after.tag in (one.before.tag, one.tag_after)
        return one.tag_before == one.tag_after, bool(steady)

    texts = list(dict.fromkeys(one.text for one in sorted(known, key=calm) if not all(calm(one))))[:_REPORTED]
    answers = zip(texts, map(_answer, live.classify(texts)), map(_answer, candidate.classify(texts)), strict=True)
    return [(text, before, after) for text, before, after in answers if before != after]


def _recipe(model: Classifier) -> tuple[str, object]:
    """An owner who picks a lighter kind or encoder expects it to know less."""
    return model.manifest.kind, model.manifest.pipeline.get("identity")


def _answer(guess: Guess) -> str:
    return guess.tag if guess.decision == "answer" else ""


def _best(guess: Guess) -> float:
    return guess.ranking[0][1]


def _sample(items: list[T], limit: int) -> list[T]:
    return items if len(items) <= limit else random.Random(0).sample(items, limit)
