"""Which questions are worth a moderator's label."""

import math
from collections.abc import Sequence

import numpy as np

from nlp.calibration import Guess

# These were chosen on unused training rows of banking77.
_CLOSE = 0.11
"""How far behind the first guess a score still competes with it."""
_REACH = 5
_OWN_SHARE = 0.3
_PLANNED = 400


def usefulness(guess: Guess) -> float:
    """From 0, where one intent is far ahead, towards 1, where the model cannot choose among many."""
    best = guess.ranking[0][1] if guess.ranking else 0.0
    # "None of them" competes too, with a score of 0.
    rivals = sum(math.exp((score - best) / _CLOSE) for _, score in (*guess.ranking[1:], ("", 0.0)))
    return rivals / (1 + rivals)


def gains(needs: Sequence[float], vectors: np.ndarray, labelled: np.ndarray) -> list[float]:
    """What a label on each question would be worth, if they were labelled from the highest gain down.

    A label meets the need of its own question, and part of that of questions like it. So a typical question comes
    before an odd one, and the next card is about something else. `labelled` are the vectors of the latest labels.
    The highest gain equals the highest need.
    """
    reach = _reach(vectors, vectors)
    np.fill_diagonal(reach, _OWN_SHARE)
    unmet = np.array(needs, np.float32) * np.prod(1 - _reach(labelled, vectors), axis=0)
    found, waiting = np.zeros(len(unmet)), np.ones(len(unmet), bool)
    for _ in range(min(_PLANNED, len(unmet))):
        np.copyto(found, np.cbrt(unmet * (reach @ unmet) ** 2), where=waiting)
        best = np.where(waiting, found, -1).argmax()
        unmet *= 1 - reach[best]
        waiting[best], unmet[best] = False, 0
    return list((found * max(needs) / found.max()).tolist()) if found.any() else [0.0] * len(found)


def _reach(labelled: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    likeness: np.ndarray = labelled @ vectors.T
    # Specks are rounded off, since their powers would be subnormal numbers, on which processors are slow.
    likeness[likeness < 0.1] = 0
    likeness **= _REACH
    return likeness.clip(max=1, out=likeness)
