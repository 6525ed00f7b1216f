"""The kinds of classifier. A kind brings its layers and its reading of text; all else is shared."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from nlp.calibration import Calibration
from nlp.settings import ModelSettings
from nlp.vectors import Frozen

_MODULES = {
    "semantic": "nlp.models.semantic",
    "pooled": "nlp.models.pooled",
    "lstm": "nlp.models.lstm",
    "cnn": "nlp.models.cnn",
}


@dataclass(frozen=True)
class Job:
    """What to learn. Texts are tidied, and none stands twice under one label."""

    texts: Sequence[str]
    labels: np.ndarray
    """Each text's class. The last class is off-topic, and may have no text."""
    tags: Sequence[str]
    """The name of each class but the last."""
    settings: ModelSettings
    cache: MutableMapping[str, bytes]
    progress: Callable[[str], None]
    answers: Sequence[tuple[str, int]] = ()
    """Passages of the intents' answers, each with its class. A kind may learn from these too."""

    @property
    def classes(self) -> int:
        return len(self.tags) + 1


@dataclass(frozen=True)
class Fitted:
    network: Any
    """A Keras model from named inputs to scores [texts, classes], about 1 for the right class and 0 for others."""
    pipeline: dict[str, Any]
    """Goes into the manifest as JSON, and comes back to `Kind.reader`, as `arrays` do."""
    held_out: np.ndarray
    """The rows of the job that `held_out_scores` are for. There may be none."""
    held_out_scores: np.ndarray
    """[held_out, classes], each from a model that did not learn from that text."""
    calibration: Calibration
    word_calibration: Calibration | None = None
    """For a message whose `Reading` has clues of its own."""
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    history: dict[str, list[float]] = field(default_factory=dict)


class Reading(NamedTuple):
    """What a kind makes of some tidied texts. Its functions take a text's row and the class that was guessed."""

    inputs: dict[str, np.ndarray]
    """The network's, by name."""
    clues: Callable[[int, int], dict[str, float]] = lambda row, guessed: {}
    """Beyond the scores, for `Fitted.word_calibration`."""
    is_remark: Callable[[int, int], bool] = lambda row, guessed: False
    """Whether the text only remarks on the intent's subject."""
    frozen: Sequence[Frozen] = ()
    """For each text, where an encoder has read them."""


Reader = Callable[[Sequence[str]], Reading]
"""It is called from several threads."""


class Kind(Protocol):
    """A module. Serving imports it too, so only its `fit` may import Keras, through `nlp.models.backend`."""

    def fit(self, job: Job) -> Fitted: ...

    def reader(self, pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader: ...


def load_kind(name: str) -> Kind:
    return cast(Kind, import_module(_MODULES[name]))
