"""From pairs of prompt and reply to a trained generator."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from nlp import InputError
from nlp.generator.archive import FORMAT, Archive
from nlp.generator.fitting import Checkpoint, Lesson, fit, usual_epochs
from nlp.generator.network import build
from nlp.generator.pieces import MAX_CHARACTERS, Pieces, as_line
from nlp.generator.recall import Neighbours, Recall, encoder_named, features
from nlp.generator.sources import MAX_PIECES, NEIGHBOURS, source_of
from nlp.models.backend import keras, to_onnx
from nlp.text import normalise

MAX_PAIRS = 100_000
_DRILLS = 1000


def train(
    pairs: Sequence[tuple[str, str]],
    encoder_name: str,
    checkpoint: Path,
    epochs: int | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Archive:
    """Resumes from `checkpoint` if the same job left it. The caller deletes it once the result is safe."""
    pieces, pairs = _usable(pairs, progress)
    encoder = encoder_named(encoder_name, progress)
    identity = encoder.identity if encoder else ""
    recall = Recall.of(features(encoder, [prompt for prompt, _ in pairs], progress))
    lessons = lessons_of(pairs, pieces, recall)
    epochs = epochs or usual_epochs(len(lessons))
    job = hashlib.sha256(json.dumps([FORMAT, identity, epochs, pairs]).encode()).hexdigest()

    keras.utils.set_random_seed(0)
    network = build(len(pieces), recall.vectors.shape[1])
    fit(network, lessons, epochs, Checkpoint(checkpoint, job), progress)
    return Archive(identity, pairs, recall, pieces.model, to_onnx(network.encoder), to_onnx(network.decoder))


def lessons_of(pairs: Sequence[tuple[str, str]], pieces: Pieces, recall: Recall) -> list[Lesson]:
    """A pair is not shown the replies to its own prompt, or the network would learn nothing but to copy them."""
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault(normalise(prompt), len(numbers)) for prompt, _ in pairs])
    replies = [pieces.encode(reply) for _, reply in pairs]
    neighbours = recall.nearest_others(groups, NEIGHBOURS)
    sources = (
        source_of(pieces.encode(prompt), [replies[row] for row in rows], cosines)
        for (prompt, _), (rows, cosines) in zip(pairs, neighbours, strict=True)
    )
    lessons = list(map(Lesson, sources, recall.vectors, replies))
    return [*lessons, *_drills(lessons, neighbours)]


def _drills(lessons: Sequence[Lesson], neighbours: Sequence[Neighbours]) -> list[Lesson]:
    """The prompts with the closest neighbours, once more, with that neighbour's reply as the one to learn.

    Where few pairs share a reply, nothing else teaches the network to copy a whole one, and a small file is too
    little to learn the language from.
    """
    closest = sorted((-cosines[0], row, rows[0]) for row, (rows, cosines) in enumerate(neighbours) if len(rows))
    return [lessons[row]._replace(reply=lessons[nearest].reply) for _, row, nearest in closest[:_DRILLS]]


def _usable(pairs: Sequence[tuple[str, str]], progress: Callable[[str], None]) -> tuple[Pieces, list[tuple[str, str]]]:
    if len(pairs) > MAX_PAIRS:
        raise InputError(f"There are {len(pairs):,} pairs, and the limit is {MAX_PAIRS:,}. Train on a part of them.")
    tidied = [pair for prompt, reply in pairs if all(pair := (as_line(prompt), as_line(reply)))]
    if not tidied:
        raise InputError("There is no pair with both a prompt and a reply.")
    pieces = Pieces.learn([text for pair in tidied for text in pair])
    kept = [
        (prompt, reply)
        for prompt, reply in tidied
        if len(reply) < MAX_CHARACTERS and len(pieces.encode(reply)) <= MAX_PIECES
    ]
    if not kept:
        raise InputError("Every reply is too long. The generator learns replies of a sentence or two.")
    if len(kept) < len(tidied):
        progress(f"Left out {len(tidied) - len(kept):,} of {len(tidied):,} pairs, whose replies are too long.")
    return pieces, kept
