"""What the network reads and may copy from: the prompt, then its neighbours' replies, as one sequence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nlp.generator.pieces import END, START

NEIGHBOURS = 8
MAX_PIECES = 64
"""Of a prompt or a reply, with its START and END."""

CLUES = 6
_WHOLE = 1000
_RUN_LENGTHS = np.array([1, 2, 3, 5, _WHOLE], np.int16)
RUN_KINDS = len(_RUN_LENGTHS)


class Source(NamedTuple):
    pieces: np.ndarray
    clues: np.ndarray
    """For each piece, how far the text that it belongs to can be trusted: [pieces, CLUES]."""


def source_of(prompt: Sequence[int], replies: Sequence[Sequence[int]], cosines: np.ndarray) -> Source:
    """`replies` are the neighbours', nearest first. One that several of them share is read once."""
    voters: dict[tuple[int, ...], list[float]] = {}
    for reply, cosine in zip(replies, cosines, strict=True):
        voters.setdefault(tuple(reply), []).append(cosine)
    texts = [(*prompt[:-1][: MAX_PIECES - 1], END), *voters]
    best, usual = (cosines[0], cosines.mean()) if len(cosines) else (0, 0)
    clues = [(1, 0, 0, 0, 0, best)] + [
        (0, votes[0], votes[0] - best, votes[0] - usual, np.log(len(votes)) / 4, best) for votes in voters.values()
    ]
    lengths = [len(text) for text in texts]
    return Source(np.concatenate(texts, dtype=np.int32), 4 * np.array(clues, np.float32).repeat(lengths, axis=0))


def extend_runs(runs: np.ndarray, source: np.ndarray, written: np.ndarray) -> np.ndarray:
    """For each place in the source, how many pieces before it are the same as the last ones written.

    This tells the decoder where it is copying from, which it would otherwise take many epochs to learn.
    `runs` is [replies, places], before each reply was given the piece in `written`.
    """
    longer = np.zeros_like(runs)
    gain = np.where(written == START, _WHOLE, 1)[:, None]
    longer[:, 1:] = (runs[:, :-1] + gain) * (source[:, :-1] == written[:, None])
    return longer


def run_kinds(runs: np.ndarray) -> np.ndarray:
    """Whether each run reaches each of a few lengths, the last of which is the whole reply so far."""
    return (runs[..., None] >= _RUN_LENGTHS).astype(np.float32)


def is_whole(runs: np.ndarray) -> np.ndarray:
    """Whether all of a reply so far is the beginning of a text in the source, up to each place."""
    return runs >= _WHOLE
