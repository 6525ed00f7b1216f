"""Texts as numbered word pieces, which are learned from the pairs and so suit any language."""

import io
import unicodedata
from collections.abc import Sequence
from typing import Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

PAD, UNKNOWN, START, END = range(4)
MAX_CHARACTERS = 500
_MERGES = 3000


def as_line(text: str) -> str:
    """One line of at most MAX_CHARACTERS, spelled alike however it was typed."""
    storable = text[: 4 * MAX_CHARACTERS].encode(errors="replace").decode().replace("\0", "")
    return " ".join(unicodedata.normalize("NFC", storable).split())[:MAX_CHARACTERS]


class Pieces:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        """Every character of these lines, and their most frequent sequences."""
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            model_type="bpe",
            vocab_size=len(set("".join(texts))) + _MERGES,
            hard_vocab_limit=False,
            character_coverage=1.0,
            # The default would turn Chinese punctuation into Latin.
            normalization_rule_name="identity",
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    def encode(self, text: str) -> list[int]:
        """With START before it and END after it."""
        return [START, *self._processor.encode(text), END]

    def decode(self, ids: Sequence[int]) -> str:
        return as_line(self._processor.decode(list(ids)))
