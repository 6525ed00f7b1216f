"""The `[model]` table of the settings."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_ENCODER = "none"

Caution = Literal["low", "normal", "high"]


class ModelSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["semantic"] = "semantic"
    encoder: str = Field(DEFAULT_ENCODER, min_length=1)
    """A model's name on the Hugging Face hub, a folder, or "none" for character n-grams alone."""
    caution: Caution = "normal"
    """How sure the bot must be to answer. It applies when serving, so changing it needs no training."""
