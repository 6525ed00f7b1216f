"""The `[model]` table of the settings."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from nlp.encoder.specs import MULTILINGUAL
from nlp.encoder.specs import NO_ENCODER as NO_ENCODER

DEFAULT_ENCODER = MULTILINGUAL.name

Caution = Literal["low", "normal", "high"]
KindName = Literal["semantic", "pooled", "lstm", "cnn"]


class ModelSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: KindName = "semantic"
    encoder: str = Field(DEFAULT_ENCODER, min_length=1)
    """A model's name on the Hugging Face hub, a folder, or "none" for character n-grams alone."""
    caution: Caution = "normal"
    """How sure the bot must be to answer. It applies when serving, so changing it needs no training."""

    # The rest is for the kinds that learn from scratch. Where a size is None, the data or the kind decides.
    vocabulary_size: int = Field(10_000, ge=3, le=100_000)
    length: int | None = Field(None, ge=1, le=1000)
    """How many words of a message are read."""
    padding: Literal["pre", "post"] = "post"
    truncating: Literal["pre", "post"] = "post"
    stop_words: bool | tuple[str, ...] = False
    """Words to leave out, or true for common English ones. Those include "not"."""
    embedding_size: int | None = Field(None, ge=1, le=512)
    units: int | None = Field(None, ge=1, le=1024)
    """The size of each dense layer, of the LSTM or of each convolution."""
    kernel_sizes: tuple[Annotated[int, Field(ge=1, le=16)], ...] = Field((1, 2, 3), min_length=1, max_length=8)
    validation_split: float = Field(0.1, ge=0, le=0.5)
    epochs: int = Field(60, ge=1, le=10_000)
    patience: int = Field(5, ge=0)
    """Training stops after this many epochs without improvement. 0 turns early stopping off."""

    @field_validator("stop_words", mode="wrap")
    @classmethod
    def _one_error(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError('give true, false or a list of words, as in ["the", "please"]') from None
