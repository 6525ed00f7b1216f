"""A model version as one zip file: the Keras model, its ONNX export, a manifest and plain arrays. No pickle."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from nlp import InputError
from nlp.calibration import Calibration
from nlp.features.stance import Stance

FORMAT = 2
"""Format 1 lacks the fields that have a default, and is served as it is."""
DAMAGED = "The stored model is damaged. Make a new one with `myna train --force`."

_MANIFEST = "manifest.json"
_KERAS = "model.keras"
_ONNX = "model.onnx"


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    kind: str
    tags: tuple[str, ...]
    pipeline: dict[str, Any]
    """What the kind needs in order to turn texts into its network's inputs."""
    calibration: Calibration
    word_calibration: Calibration | None = None
    stances: dict[str, Stance] = {}
    metrics: dict[str, Any]
    history: dict[str, list[float]]
    """Training curves by epoch, for kinds that have epochs."""
    summary: str
    """The network's layers as Keras prints them."""


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    keras: bytes
    onnx: bytes
    arrays: Mapping[str, np.ndarray]

    def pack(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as files:
            for name, array in self.arrays.items():
                with files.open(f"{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
            files.writestr(_KERAS, self.keras)
            files.writestr(_ONNX, self.onnx)
            # Last, so that a listing cut short is always noticed.
            files.writestr(_MANIFEST, self.manifest.model_dump_json(indent=1))
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as listing:
                files = {name: listing.read(name) for name in listing.namelist()}
            manifest = json.loads(files[_MANIFEST])
            if manifest["format"] > FORMAT:
                raise InputError("A newer Myna made the stored model. Upgrade Myna, or run `myna train --force`.")
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(contents), allow_pickle=False)
                for name, contents in files.items()
                if name.endswith(".npy")
            }
            return cls(Manifest.model_validate(manifest), files[_KERAS], files[_ONNX], arrays)
        except InputError:
            raise
        except Exception as error:  # A changed byte can make zipfile or its decompressors raise nearly anything.
            raise InputError(DAMAGED) from error
