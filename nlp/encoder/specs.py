"""The encoders that Myna chooses by itself, and how each is read."""

from dataclasses import dataclass
from typing import Literal

Pooling = Literal["mean", "first"]


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None = None
    pooling: Pooling | None = None
    """How the model's last layer becomes one vector. None reads that from its files. Other layers give their mean."""
    layers: tuple[int, ...] = ()
    """Those that are read, counted from 1; later ones are never run. By default, two middle ones and the last."""


ENGLISH = EncoderSpec("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "mean")
# Its last four layers know paraphrases but forget the words, and take a third of its time.
MULTILINGUAL = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    "mean",
    layers=(5, 8),
)
SMALL_TALK = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "mean"
)
"""The reply generator's."""

_KNOWN = {spec.name: spec for spec in (ENGLISH, MULTILINGUAL, SMALL_TALK)}


def spec_of(name: str) -> EncoderSpec:
    return _KNOWN.get(name) or EncoderSpec(name)
