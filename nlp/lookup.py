"""Finds the labelled texts that mean much the same as a message, and says how far they speak for each tag.

It is a search with the frozen encoder. Nothing is fitted on the texts, so one that is taken out leaves no trace. The
numbers below are the same for every FAQ, and were chosen on unused training rows of the sets in benchmarks/lookup.py.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC
from nlp.features.posts import width
from nlp.vectors import PACKED_LENGTH, Frozen, packed, unit

_SHORTLIST = 100
_NEIGHBOURS = 10
_UNRELATED = 0.15
"""The cosine below which a label counts for nothing."""
_SHARPNESS = 4
_FURTHER = 0.6
"""What each of a tag's labels counts beside the one before, so that many distant ones do not outvote a near one."""
_POSTS_SHARE, _POST_WIDTH = 0.15, 200
_LANGUAGE_SHARE = 0.25
"""Texts are this alike merely for being long, or for being in a language that the FAQ is not in."""
_AGREEING = 0.02
"""The weight from which a label is about the same matter, at a cosine of about 0.47."""
_GAIN = 1.1
"""What full support adds to a tag's score, which is about 1 for a text that the model has learned."""
_SILENCING = 4
_EXPLAINING = 3
_STEP = 1000


LookUp = Callable[[str, Frozen, Guess, Callable[[str], bool]], dict[str, float]]
"""Does what `LabelLookup.support` does."""


class Label(NamedTuple):
    id: int
    text: str
    tag: str
    confirmed: bool = False
    """A moderator has looked at it twice."""


class Neighbour(NamedTuple):
    label: Label
    weight: float
    """From 0 to 1, which is the same text."""


class _Table(NamedTuple):
    """The vectors of one space."""

    ids: np.ndarray
    vectors: np.ndarray
    signs: np.ndarray
    """[words, texts]: a bit for each number of the last layer. Counting bits is a hundred times as quick as cosines."""

    def nearest(self, layers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of a shortlist, and their cosines."""
        rows: np.ndarray | slice = slice(None)
        if len(self.ids) > _SHORTLIST:
            distances = np.bitwise_count(self.signs ^ _signs(layers[None])).sum(axis=0, dtype=np.int16)
            rows = distances.argpartition(_SHORTLIST)[:_SHORTLIST]
        # Not `@`, for which the BLAS library would wake its threads.
        cosines = np.einsum("ij,j->i", self.vectors[rows].astype(np.float32), _directions(layers[None])[0])
        return self.ids[rows], cosines / PACKED_LENGTH


@dataclass(frozen=True)
class LabelVectors:
    """Labelled texts' vectors by their ids, seen from the middle of the FAQ, where its subjects differ most."""

    centres: Mapping[str, np.ndarray]
    tables: Mapping[str, _Table] = field(default_factory=dict)

    @property
    def ids(self) -> set[int]:
        return {number for table in self.tables.values() for number in table.ids.tolist()}

    def updated(self, kept: Collection[int], added: Iterable[tuple[int, Frozen]]) -> Self:
        parts: dict[str, list[_Table]] = {space: [] for space in self.centres}
        for space, table in self.tables.items():
            rows = np.isin(table.ids, list(kept))
            parts[space] = [table if rows.all() else _Table(table.ids[rows], table.vectors[rows], table.signs[:, rows])]
        added = iter(added)
        while batch := list(islice(added, _STEP)):
            for space in {frozen.space for _, frozen in batch}:
                own = {number: frozen.layers for number, frozen in batch if frozen.space == space}
                layers = np.array(list(own.values()), np.float32) - self.centres[space]
                parts[space].append(_Table(np.array(list(own)), packed(_directions(layers)), _signs(layers)))
        return replace(self, tables={space: _joined(tables) for space, tables in parts.items() if tables})


class LabelLookup:
    """Thread-safe."""

    def __init__(self, labels: Mapping[int, Label], vectors: LabelVectors, sure_tag: Callable[[str], str]) -> None:
        """`sure_tag` gives the tag that the FAQ alone is sure of for a text, or ""."""
        self.labels, self._vectors, self._sure_tag = labels, vectors, sure_tag

    def neighbours(self, text: str, frozen: Frozen) -> list[Neighbour]:
        """The nearest first."""
        if not (table := self._vectors.tables.get(frozen.space)):
            return []
        ids, cosines = table.nearest(frozen.layers - self._vectors.centres[frozen.space])
        if frozen.foreign:
            cosines = (cosines - _LANGUAGE_SHARE) / (1 - _LANGUAGE_SHARE)
        nearest, own_width, found = np.argsort(-cosines)[:_NEIGHBOURS], min(width(text), _POST_WIDTH), []
        for number, cosine in zip(ids[nearest].tolist(), cosines[nearest].tolist(), strict=True):
            label = self.labels[number]
            likeness = cosine - _POSTS_SHARE * min(own_width, width(label.text[:_POST_WIDTH])) / _POST_WIDTH
            if likeness > _UNRELATED:
                found.append(Neighbour(label, ((min(likeness, 1) - _UNRELATED) / (1 - _UNRELATED)) ** _SHARPNESS))
        return sorted(found, key=lambda neighbour: -neighbour.weight)

    def support(self, text: str, frozen: Frozen, guess: Guess, usable: Callable[[str], bool]) -> dict[str, float]:
        """By tag, for a text of which the FAQ alone made this guess.

        A label passes no gate, and may be a slip. So one that stands alone counts for nothing where the FAQ is sure
        of another answer, either to this text or to the label's own.
        """
        near = [neighbour for neighbour in self.neighbours(text, frozen) if usable(neighbour.label.tag)]
        agreeing = Counter(label.tag for label, weight in near if weight >= _AGREEING)
        backed = {label.tag for label, _ in near if label.confirmed or agreeing[label.tag] > 1}
        if guess.certain:
            return support_of(one for one in near if one.label.tag == guess.tag or one.label.tag in backed)
        support = support_of(near)
        for label, weight in near:
            if weight < _AGREEING or label.tag in backed or label.tag == guess.tag:
                break
            if self._sure_tag(label.text) in ("", label.tag):
                break
            del support[label.tag]
        return support


def support_of(neighbours: Iterable[Neighbour]) -> dict[str, float]:
    """Their weights added up by tag. The nearest must come first."""
    support: dict[str, float] = {}
    counted: Counter[str] = Counter()
    for label, weight in neighbours:
        support[label.tag] = support.get(label.tag, 0) + weight * _FURTHER ** counted[label.tag]
        counted[label.tag] += 1
    return support


def supported(scores: np.ndarray, support: Mapping[str, float], columns: Mapping[str, int]) -> np.ndarray:
    """A model's scores with the labels' say. The nearer the labels are, the less the model's other guesses count."""
    added = np.zeros_like(scores)
    for tag in support.keys() - {OFF_TOPIC}:
        added[columns[tag]] = support[tag]
    rivalled = np.maximum(1 - added.max() + added, 0)
    silenced = max(1 - _SILENCING * max(support.get(OFF_TOPIC, 0) - added.max(), 0), 0)
    blocked = np.isneginf(scores)
    return np.where(blocked, scores, (np.where(blocked, 0, scores) * rivalled + _GAIN * added) * silenced)


def explained(support: float) -> float:
    """How far labels with this support make up for words that their intent's own texts lack, from 0 to 1."""
    return min(_EXPLAINING * support, 1)


def _directions(layers: np.ndarray) -> np.ndarray:
    """A unit vector for each text, in which each layer counts twice as much as the one before."""
    emphasis = np.sqrt(2 ** np.arange(layers.shape[1], dtype=np.float32))
    return unit((unit(layers) * emphasis[:, None]).reshape(len(layers), -1))


def _signs(layers: np.ndarray) -> np.ndarray:
    bits = np.zeros((len(layers), -(-layers.shape[2] // 64) * 64), bool)
    bits[:, : layers.shape[2]] = layers[:, -1] > 0
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)


def _joined(tables: Sequence[_Table]) -> _Table:
    ids, vectors, signs = zip(*tables, strict=True)
    return _Table(np.hstack(ids), np.vstack(vectors), np.ascontiguousarray(np.hstack(signs))) if ids[1:] else tables[0]
