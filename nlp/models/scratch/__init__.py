"""What the kinds that learn from scratch share: they read word numbers, and differ only in their layers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nlp.models import Fitted, Job, Reader, Reading
from nlp.settings import ModelSettings
from nlp.words.pipeline import Pipeline
from nlp.words.segmenting import segmenter

INPUT = "words"

Layers = Callable[[Any, int, ModelSettings], Any]
"""From word numbers [texts, length] and the vocabulary's size to features [texts, some], whatever the padding."""


def fit_layers(job: Job, layers: Layers, learning_rate: float) -> Fitted:
    pipeline = Pipeline.fit(job.texts, job.settings)

    from nlp.models.scratch.fitting import fit_network

    return fit_network(job, pipeline, layers, learning_rate)


def reader(pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader:
    steps = Pipeline.model_validate(pipeline)
    for language in steps.languages:
        segmenter(language)  # A missing extra shows at the start, and no member waits for the loading.
    return lambda texts: Reading({INPUT: steps.batch([steps.encode(text) for text in texts])})
