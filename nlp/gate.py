"""Decides whether a new model may replace the live one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from nlp.classifier import Classifier
from nlp.examples import OFF_TOPIC, Example
from nlp.guess import Guess


class Verdict(NamedTuple):
    accepted: bool
    blamed: Sequence[int] = ()
    """The places of the labels that look wrong."""
    changed: Sequence[tuple[str, str, str]] = ()
    """Known questions as (text, tag before, tag after), with "" for no answer."""


def judge(
    old: Sequence[Example], new: Sequence[Example], suspects: Collection[int], live: Classifier, candidate: Classifier
) -> Verdict:
    """`old` trained `live`, and `new` trained `candidate`. Only `suspects`, which are places in `new`, may be blamed."""
    known = list(dict.fromkeys(example.text for example in old))[:500]
    answers = zip(known, map(_answer, live.classify(known)), map(_answer, candidate.classify(known)), strict=True)
    changed = [(text, before, after) for text, before, after in answers if before != after]
    checked = [place for place in sorted(suspects) if new[place].tag in (*live.tags, OFF_TOPIC)]
    guesses = live.classify([new[place].text for place in checked])
    odd = [place for place, guess in zip(checked, guesses, strict=True) if _answer(guess) not in ("", new[place].tag)]
    refused = len(odd) >= max(4, len(checked) / 3)
    return Verdict(not refused, odd if refused else (), changed)


def _answer(guess: Guess) -> str:
    return guess.tag if guess.decision == "answer" else ""
