"""From examples to a model version's archive, the same way for every kind."""

from collections.abc import Callable, MutableMapping, Sequence

import numpy as np

from nlp.archive import Archive, Manifest
from nlp.calibration import calibrate
from nlp.classifier import text_key
from nlp.errors import InputError
from nlp.examples import OFF_TOPIC, Example
from nlp.features.tidying import tidy
from nlp.models import Job, load_kind
from nlp.ranking import Rankings
from nlp.settings import ModelSettings

MAX_EXAMPLES = 200_000
MAX_INTENTS = 2_000


def train(
    examples: Sequence[Example],
    settings: ModelSettings,
    *,
    cache: MutableMapping[str, bytes] | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> bytes:
    """`cache` keeps embeddings from one training to the next. Afterwards it holds those of this training alone."""
    if len(examples) > MAX_EXAMPLES:
        raise InputError(f"There are {len(examples):,} examples, and the limit is {MAX_EXAMPLES:,}. Remove some.")
    distinct = {(text_key(text), tag): text for raw, tag in examples if (text := tidy(raw))}
    tags = tuple(dict.fromkeys(tag for _, tag in distinct if tag != OFF_TOPIC))
    if not tags:
        raise InputError("There is nothing to learn from. Add an intent with at least one pattern.")
    if len(tags) > MAX_INTENTS:
        raise InputError(f"There are {len(tags):,} intents, and the limit is {MAX_INTENTS:,}. Merge or remove some.")
    columns = {tag: column for column, tag in enumerate((*tags, OFF_TOPIC))}
    keys = np.array([key for key, _ in distinct])
    labels = np.array([columns[tag] for _, tag in distinct])
    job = Job(list(distinct.values()), labels, tags, settings, {} if cache is None else cache, progress)
    fitted = load_kind(settings.kind).fit(job)

    from nlp.models import backend

    progress("Saving the model")
    held_out = Rankings.of(fitted.held_out_scores)
    on_topic = labels[fitted.held_out] < len(tags)
    right = (held_out.classes[:, 0] == labels[fitted.held_out])[on_topic]
    strengths = held_out.strengths()
    strangers = strengths[~on_topic]
    if fitted.strangers is not None:
        strangers = np.append(strangers, Rankings.of(fitted.strangers).strengths())
    metrics: dict[str, float] = {"examples": len(labels), "intents": len(tags)}
    if len(right):
        metrics["accuracy"] = float(right.mean())
    manifest = Manifest(
        kind=settings.kind,
        tags=tags,
        pipeline=fitted.pipeline,
        calibration=calibrate(strengths[on_topic], right, strangers, len(tags), fitted.floor),
        metrics=metrics,
        history=fitted.history,
        summary=backend.summary(fitted.network),
    )
    arrays = {
        "learned_keys": keys,
        "held_out_keys": keys[fitted.held_out],
        "held_out_scores": held_out.scores,
        "held_out_classes": held_out.classes,
    }
    network = fitted.network
    return Archive(manifest, backend.to_keras(network), backend.to_onnx(network), {**fitted.arrays, **arrays}).pack()
