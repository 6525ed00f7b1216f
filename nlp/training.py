"""From examples to a model version's archive, the same way for every kind."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence

import numpy as np

from nlp import InputError
from nlp.archive import Archive, Manifest
from nlp.calibration import Rankings
from nlp.classifier import text_key
from nlp.faq.intents import OFF_TOPIC, Example
from nlp.features.posts import passages, views
from nlp.features.stance import stances
from nlp.features.tidying import tidy
from nlp.models import Job, load_kind
from nlp.settings import ModelSettings

MAX_EXAMPLES = 200_000
MAX_INTENTS = 2_000


def train(
    examples: Sequence[Example],
    settings: ModelSettings,
    *,
    answers: Iterable[Example] = (),
    cache: MutableMapping[str, bytes] | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> bytes:
    """`answers` are the intents' responses as plain text, which is evidence for them too.

    `cache` keeps embeddings from one training to the next. Afterwards it holds those of this training alone.
    """
    if len(examples) > MAX_EXAMPLES:
        raise InputError(f"There are {len(examples):,} examples, and the limit is {MAX_EXAMPLES:,}. Remove some.")
    distinct = {(text_key(text), tag): text for raw, tag in examples if (text := tidy(views(raw)[0]))}
    tags = tuple(dict.fromkeys(tag for _, tag in distinct if tag != OFF_TOPIC))
    if not tags:
        raise InputError("There is nothing to learn from. Add an intent with at least one pattern.")
    if len(tags) > MAX_INTENTS:
        raise InputError(f"There are {len(tags):,} intents, and the limit is {MAX_INTENTS:,}. Merge or remove some.")
    columns = {tag: column for column, tag in enumerate((*tags, OFF_TOPIC))}
    keys = np.array([key for key, _ in distinct])
    labels = np.array([columns[tag] for _, tag in distinct])
    cache = {} if cache is None else cache
    evidence = [(text, columns[tag]) for text, tag in passages(answers) if tag in columns and tag != OFF_TOPIC]
    job = Job(list(distinct.values()), labels, tags, settings, cache, progress, evidence)
    fitted = load_kind(settings.kind).fit(job)

    from nlp.models import backend

    progress("Saving the model")
    held_out = Rankings.of(fitted.held_out_scores)
    right = (held_out.classes[:, 0] == labels[fitted.held_out])[labels[fitted.held_out] < len(tags)]
    patterns: dict[str, list[str]] = {tag: [] for tag in tags}
    for (_, tag), text in distinct.items():
        patterns.get(tag, []).append(text)
    metrics: dict[str, float] = {"examples": len(labels), "intents": len(tags)}
    if len(right):
        metrics["accuracy"] = float(right.mean())
    manifest = Manifest(
        kind=settings.kind,
        tags=tags,
        pipeline=fitted.pipeline,
        calibration=fitted.calibration,
        word_calibration=fitted.word_calibration,
        stances=stances(patterns),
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
