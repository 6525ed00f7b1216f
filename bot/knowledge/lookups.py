"""Keeps the search among labelled messages in step with the labels and the live model."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Row

from bot.knowledge.index import Index
from bot.knowledge.snapshot import Model
from bot.settings import Settings
from bot.store import label_vectors, labels, models
from bot.store.database import Database
from bot.store.models import TrainingExample
from nlp.faq.intents import OFF_TOPIC
from nlp.lookup import Label, LabelLookup, LabelVectors
from nlp.vectors import Frozen

if TYPE_CHECKING:
    from nlp.classifier import Classifier

Labelled = Sequence[Row[Any]]
"""What `labels.in_force` gives."""

_ENCODED_AT_ONCE = 250
_STORED_AS = np.dtype("<f2")
_REMEMBERED = 5000


def matched_exactly(settings: Settings) -> set[str]:
    return {platform for platform, table in settings.platforms.items() if table.match_labels == "exact"}


class Lookups:
    def __init__(self, db: Database, exact_only: Collection[str]) -> None:
        """Labels on messages from the `exact_only` platforms are never encoded."""
        self._db, self._exact_only = db, exact_only
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._index: Index | None = None
        self._labelled: Labelled | None = None
        self._vectors = LabelVectors({})
        self._learned: set[tuple[int | None, str]] = set()
        self._lookup: LabelLookup | None = None

    def of(self, model: Model, index: Index, labelled: Labelled) -> LabelLookup | None:
        """None if there is nothing to look up. Only what has changed since the last call is worked out."""
        with self._lock:
            if labelled is not self._labelled or model is not self._model:
                self._lookup, self._labelled = self._build(model, index, labelled), labelled
            return self._lookup

    def prepare(self, classifier: "Classifier", examples: Iterable[TrainingExample]) -> None:
        """Encodes what a model will look up before it goes live, so that no member waits for that."""
        with self._db.read() as connection:
            labelled = labels.in_force(connection)
        self._encode_missing(classifier, self._wanted(labelled, _learned(examples)))

    def _build(self, model: Model, index: Index, labelled: Labelled) -> LabelLookup | None:
        classifier = model.classifier
        if model is not self._model:
            label_vectors.drop_unused(self._db, classifier.centres.keys(), self._exact_only)
            self._vectors, self._model, self._index = LabelVectors(classifier.centres), model, None
        if labelled and index is not self._index:
            with self._db.read() as connection:
                self._learned, self._index = _learned(models.examples_of(connection, model.version)), index
        wanted = {
            number: label
            for number, label in self._wanted(labelled, self._learned).items()
            if label.tag == OFF_TOPIC or label.tag in index.faq.intents
        }
        new = sorted(wanted.keys() - self._vectors.ids)
        self._encode_missing(classifier, {number: wanted[number] for number in new})
        self._vectors = self._vectors.updated(wanted.keys(), self._stored(new, classifier.centres))

        @lru_cache(_REMEMBERED)
        def sure_tag(text: str) -> str:
            [guess] = classifier.classify([text], [index.out_of_context("")])
            return guess.tag if guess.certain else ""

        return LabelLookup(wanted, self._vectors, sure_tag) if wanted else None

    def _wanted(self, labelled: Labelled, learned: Collection[tuple[int | None, str]]) -> dict[int, Label]:
        """The latest label on each question, unless the model has learned it."""
        latest = {row.question: row for row in labelled}
        return {
            row.id: Label(row.id, row.text, row.tag, row.confirmed)
            for row in latest.values()
            if row.platform not in self._exact_only and (row.id, row.tag) not in learned
        }

    def _encode_missing(self, classifier: "Classifier", wanted: Mapping[int, Label]) -> None:
        if not wanted:
            return
        with self._db.read() as connection:
            missing = sorted(wanted.keys() - label_vectors.ids(connection, classifier.centres.keys()))
        for start in range(0, len(missing), _ENCODED_AT_ONCE):
            batch = missing[start : start + _ENCODED_AT_ONCE]
            encoded = zip(batch, classifier.frozen([wanted[number].text for number in batch]), strict=True)
            label_vectors.add(
                self._db, {number: (one.space, one.layers.astype(_STORED_AS).tobytes()) for number, one in encoded}
            )

    def _stored(self, ids: Sequence[int], centres: Mapping[str, np.ndarray]) -> Iterator[tuple[int, Frozen]]:
        with self._db.read() as connection:
            for number, space, vector in label_vectors.rows(connection, ids, centres.keys()):
                yield number, Frozen(space, np.frombuffer(vector, _STORED_AS).reshape(centres[space].shape))


def _learned(examples: Iterable[TrainingExample]) -> set[tuple[int | None, str]]:
    return {(example.message_id, example.tag) for example in examples if example.message_id and not example.reworded}
