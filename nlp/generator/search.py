"""Beam search: writing several replies side by side, a piece at a time."""

from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession

from nlp.generator.pieces import END, PAD, START, UNKNOWN
from nlp.generator.sources import MAX_PIECES, Source, extend_runs, is_whole, run_kinds

BEAM = 8
_STUTTER_COST = 10


class Candidate(NamedTuple):
    pieces: list[int]
    log_chance: float


def search(
    encoder: InferenceSession, decoder: InferenceSession, source: Source, meaning: np.ndarray
) -> list[Candidate]:
    """The replies that were finished. Each one narrows the beam, so that short ones cannot crowd out the long."""
    inputs = {"source": source.pieces[None], "clues": source.clues[None], "meaning": meaning[None]}
    memory, prior, hidden, cell = encoder.run(None, inputs)
    written = np.full((1, 1), START, np.int32)
    runs = np.zeros((1, len(source.pieces)), np.int16)
    scores = np.zeros(1, np.float32)
    candidates: list[Candidate] = []
    while len(written) and written.shape[1] < MAX_PIECES:
        runs = extend_runs(runs, source.pieces[None], written[:, -1])
        inputs = {"written": written[:, -1:], "runs": run_kinds(runs)[:, None], "hidden": hidden, "cell": cell}
        inputs |= {"memory": memory.repeat(len(written), axis=0), "prior": prior.repeat(len(written), axis=0)}
        own, copied, hidden, cell = decoder.run(None, inputs)
        chances = own[:, 0]
        np.add.at(chances.T, source.pieces, copied[:, 0].T)
        totals = scores[:, None] + np.log(chances + 1e-30)
        totals[:, [PAD, UNKNOWN, START, *([END] if written.shape[1] == 1 else [])]] = -np.inf
        totals[_stutters(written, source.pieces, is_whole(runs))] -= _STUTTER_COST

        width = min(BEAM - len(candidates), int(np.isfinite(totals).sum()))
        parents, pieces = np.divmod(np.argpartition(totals, -width, axis=None)[-width:], totals.shape[1])
        candidates += [Candidate(written[row, 1:].tolist(), float(totals[row, END])) for row in parents[pieces == END]]
        parents, pieces = parents[pieces != END], pieces[pieces != END]
        written = np.column_stack([written[parents], pieces.astype(np.int32)])
        scores, runs, hidden, cell = totals[parents, pieces], runs[parents], hidden[parents], cell[parents]
    return candidates or [Candidate(row[1:].tolist(), float(score)) for row, score in zip(written, scores, strict=True)]


def _stutters(written: np.ndarray, source: np.ndarray, whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and next pieces that would repeat three pieces in a row, unless a source says the very same."""
    again = (written[:, :-2] == written[:, -2:-1]) & (written[:, 1:-1] == written[:, -1:])
    quoted = (whole[:, None] & (written[:, 2:, None] == source)).any(axis=-1)
    rows, places = np.nonzero(again & ~quoted)
    return rows, written[rows, places + 2]
