"""Every kind of model, trained on the same examples and tested on the same messages."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from statistics import mean, median
from typing import get_args

from nlp import InputError
from nlp.archive import Manifest
from nlp.classifier import Classifier
from nlp.encoder.sentences import load_encoder
from nlp.evaluation.measures import Measures, Outcome, measure
from nlp.evaluation.validation import folds
from nlp.faq.intents import Example
from nlp.settings import NO_ENCODER, KindName, ModelSettings
from nlp.training import train

KINDS: tuple[KindName, ...] = get_args(KindName)

_ENOUGH_TESTS = 200
_TIMED = 200

Split = tuple[Sequence[Example], Sequence[Example]]
"""Examples to learn from, and messages to test on."""


@dataclass(frozen=True)
class Trial:
    manifest: Manifest
    measures: Measures
    training_seconds: float
    latency_ms: float
    """The median for one message at a time."""

    def figures(self) -> dict[str, str | float | None]:
        shares = ("accuracy", "macro_f1", "answered_right", "answered_wrong", "butts_in")
        return {
            "kind": self.manifest.kind,
            "tested": self.measures.on_topic + self.measures.off_topic,
            **{name: getattr(self.measures, name) for name in shares},
            "training_seconds": self.training_seconds,
            "latency_ms": self.latency_ms,
        }


def compare(
    examples: Sequence[Example], tests: Sequence[Example] | None, settings: ModelSettings, say: Callable[[str], None]
) -> list[Trial]:
    """Without `tests`, by cross-validation. A kind that cannot be trained here is left out, with the reason."""
    splits = list(_enough_folds(examples)) if tests is None else [(examples, tests)]
    trials = []
    for kind in KINDS:
        try:
            trials.append(try_kind(splits, settings.model_copy(update={"kind": kind}), say))
        except InputError as error:
            say(f"{kind} is left out. {error}")
    if not trials:
        raise InputError("No kind of model could be trained.")
    return trials


def try_kind(splits: Sequence[Split], settings: ModelSettings, say: Callable[[str], None]) -> Trial:
    # Loading, and perhaps downloading, is no part of a kind's training time.
    import_module("nlp.models.backend")
    if settings.kind == "semantic" and settings.encoder != NO_ENCODER:
        load_encoder(settings.encoder, say)
    outcomes: list[Outcome] = []
    trainings, latencies = [], []
    for number, (learned, tested) in enumerate(splits, 1):
        say(f"Training {settings.kind}" + (f": round {number} of {len(splits)}" if splits[1:] else ""))
        started = time.perf_counter()
        archive = train(learned, settings)
        trainings.append(time.perf_counter() - started)
        classifier = Classifier(archive, settings)
        outcomes += zip(tested, classifier.classify([text for text, _ in tested]), strict=True)
        for text, _ in tested[:: 1 + len(tested) // _TIMED]:
            started = time.perf_counter()
            classifier.classify([text])
            latencies.append(time.perf_counter() - started)
    return Trial(classifier.manifest, measure(outcomes), mean(trainings), 1000 * median(latencies))


def _enough_folds(examples: Sequence[Example]) -> Iterator[Split]:
    """One fold of a large FAQ tells the kinds apart as well as five, in a fifth of the time."""
    tests = 0
    for learned, tested in folds(examples):
        yield learned, tested
        if (tests := tests + len(tested)) >= _ENOUGH_TESTS:
            return
