"""A trained generator as one file of plain arrays. No pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nlp import InputError
from nlp.generator.recall import Recall

FORMAT = 1
TRAIN_AGAIN = "Train it again with `myna generator train FILE`."


@dataclass(frozen=True)
class Archive:
    sentence_encoder: str
    """Its identity, or empty for none."""
    pairs: list[tuple[str, str]]
    recall: Recall
    pieces: bytes
    encoder: bytes
    decoder: bytes
    """Like the encoder, an ONNX graph."""

    def pack(self) -> bytes:
        manifest = {"format": FORMAT, "sentence_encoder": self.sentence_encoder, "pairs": self.pairs}
        files = {
            "manifest": json.dumps(manifest, ensure_ascii=False).encode(),
            "pieces": self.pieces,
            "encoder": self.encoder,
            "decoder": self.decoder,
        }
        arrays: dict[str, Any] = {name: np.frombuffer(data, np.uint8) for name, data in files.items()}
        arrays |= {name: array.astype(np.float16) for name, array in self.recall._asdict().items()}
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        try:
            with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
                manifest = json.loads(arrays["manifest"].tobytes())
                if manifest["format"] != FORMAT:
                    raise InputError(f"Another version of Myna made the reply generator. {TRAIN_AGAIN}")
                return cls(
                    manifest["sentence_encoder"],
                    [(prompt, reply) for prompt, reply in manifest["pairs"]],
                    Recall(*(arrays[name].astype(np.float32) for name in Recall._fields)),
                    *(arrays[name].tobytes() for name in ("pieces", "encoder", "decoder")),
                )
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"The stored reply generator is damaged. {TRAIN_AGAIN}") from error
