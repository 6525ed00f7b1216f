"""The encoders that Myna chooses by itself, and how each is read."""

from dataclasses import dataclass
from typing import Literal

Pooling = Literal["mean", "first"]

NO_ENCODER = "none"
"""In place of an encoder's name."""


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None = None
    pooling: Pooling | None = None
    """How the model's last layer becomes one vector. None reads that from its files. Other layers give their mean."""
    layers: tuple[int, ...] = ()
    """Those that are read, counted from 1; later ones are never run. By default, two middle ones and the last."""
    reranks: bool = False
    """It reads a question and a passage together, and ends in layers that score how well they fit."""


ENGLISH = EncoderSpec("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "mean")
# Its last two layers know paraphrases but forget the words.
MULTILINGUAL = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    "mean",
    layers=(8, 10),
)
SMALL_TALK = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "mean"
)
"""The reply generator's."""
DOCUMENTS = EncoderSpec(
    "ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", "first", layers=(6,)
)
ENGLISH_RERANKER = EncoderSpec(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "first", (6,), reranks=True
)
MULTILINGUAL_RERANKER = EncoderSpec(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    "first",
    (12,),
    reranks=True,
)

_KNOWN = {
    spec.name: spec for spec in (ENGLISH, MULTILINGUAL, SMALL_TALK, DOCUMENTS, ENGLISH_RERANKER, MULTILINGUAL_RERANKER)
}


def spec_of(name: str) -> EncoderSpec:
    return _KNOWN.get(name) or EncoderSpec(name)
