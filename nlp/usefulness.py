"""Which questions are worth a moderator's label."""

from collections.abc import Sequence

import numpy as np

from nlp.guess import Guess

# Both powers were chosen on unused training rows of banking77 and MASSIVE.
_DOUBT = 6
_REACH = 4
_PLANNED = 400


def usefulness(guess: Guess) -> float:
    """From 0, where one intent is far ahead, to 1, where the model cannot choose."""
    return (1 - guess.margin) ** _DOUBT


def gains(needs: Sequence[float], vectors: np.ndarray, labelled: np.ndarray) -> list[float]:
    """How much need a label on each question would meet, if they were labelled from the highest gain down.

    A label meets the need of its own question, and part of that of questions like it. So a typical question comes
    before an odd one, and the next card is about something else. `labelled` are the vectors of the latest labels.
    """
    reach = _reach(vectors, vectors)
    np.fill_diagonal(reach, 1)
    unmet = np.array(needs, np.float32) * np.prod(1 - _reach(labelled, vectors), axis=0)
    found = np.zeros(len(unmet))
    waiting = np.ones(len(unmet), bool)
    for _ in range(min(_PLANNED, len(unmet))):
        np.copyto(found, reach @ unmet, where=waiting)
        best = np.where(waiting, found, -1).argmax()
        waiting[best] = False
        unmet *= 1 - reach[best]
    return list(found.tolist())


def _reach(labelled: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    likeness: np.ndarray = labelled @ vectors.T
    # Specks are rounded off, since their powers would be subnormal numbers, on which processors are slow.
    likeness[likeness < 0.1] = 0
    likeness **= _REACH
    return likeness.clip(max=1, out=likeness)
