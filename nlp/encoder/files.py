"""Where an encoder comes from, and where its converted form is kept."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from nlp import InputError
from nlp.encoder.conversion import SOURCES, WEIGHTS, convert
from nlp.encoder.specs import NO_ENCODER, EncoderSpec, spec_of

_CONVERSION = 2
"""Raised whenever the same weights would convert to other vectors."""
_LAYOUT = 2
"""Raised whenever the converted files change, though the vectors do not."""
_NETWORK = "If this computer needs a proxy, name it in HTTPS_PROXY; HF_ENDPOINT names a mirror of the hub."
_OPTIONS = f'Set model.encoder to a name on the Hugging Face hub, a folder with such a model, or "{NO_ENCODER}".'


def folder_of(name: str) -> Path:
    """Where the converted encoder is kept, if it is there."""
    return user_cache_path("myna", appauthor=False) / "encoders" / f"{identity(name)}-{_LAYOUT}"


def converted(name: str, progress: Callable[[str], None]) -> Path:
    """The folder of the converted encoder. It appears whole or not at all, so a killed conversion does no harm."""
    folder = folder_of(name)
    if folder.is_dir():
        return folder

    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                source = Path(name) if Path(name).is_dir() else _download(spec_of(name), progress)
                progress("Converting the encoder, which is done once")
                unfinished = folder.with_suffix(".part")
                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                try:
                    convert(source, unfinished, spec_of(name))
                except ValueError as error:
                    raise InputError(f"Cannot use {name} as the encoder: {error}.\n{_OPTIONS}") from error
                unfinished.rename(folder)
    except OSError as error:
        raise InputError(
            f"Cannot keep the encoder in {folder.parent}: {error.strerror}. It needs 2 GB in a writable folder, "
            "which XDG_CACHE_HOME can name."
        ) from error
    return folder


def identity(name: str) -> str:
    """A folder is known by its contents, so that it can be moved, and so that new weights in it are noticed."""
    digest = hashlib.sha256(str(_CONVERSION).encode())
    weights = Path(name, WEIGHTS)
    if weights.is_file():
        with weights.open("rb") as file:
            for place in range(0, size := weights.stat().st_size, size // 256 + 1):
                file.seek(place)
                digest.update(file.read(4096))
    else:
        spec = spec_of(name)
        digest.update(f"{name}@{spec.revision}{spec.layers or ''}".encode())
    return digest.hexdigest()[:16]


def _download(spec: EncoderSpec, progress: Callable[[str], None]) -> Path:
    from huggingface_hub import snapshot_download

    progress(f"Downloading the encoder {spec.name}, which is done once")
    try:
        return Path(snapshot_download(spec.name, revision=spec.revision, allow_patterns=list(SOURCES)))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"Cannot download the encoder {spec.name}: {cause}.\n{_NETWORK}\n{_OPTIONS}") from error
