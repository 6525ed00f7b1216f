"""Reads files and archives within limits, and writes a file whole or not at all."""

import io
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nlp import InputError
from nlp.faq.decoding import MAX_BYTES, check_size

MAX_UNPACKED_BYTES = 100_000_000
MAX_FILES = 20_000
MAX_PAGE_BYTES = 10_000_000


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    check_size(len(data), path.name)
    return data


def check_page_size(size: int, name: str) -> None:
    if size > MAX_PAGE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_PAGE_BYTES // 1_000_000} MB for a page.")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unzip(data: bytes, name: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The wanted files by their path in the archive. Nothing is written to disk."""
    files = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [entry for entry in archive.infolist() if wanted(entry.filename)]
            check_contents([entry.file_size for entry in entries], name)
            for entry in entries:
                # Python bounds the output of no other method, and only while a size is given to `read`.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{name} uses an unusual compression. Unpack it, and import the folder.")
                with archive.open(entry) as file:
                    files[entry.filename] = file.read(entry.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise InputError(f"{name} is damaged or has a password. Save or download it again, without one.") from None
    return files


def check_contents(sizes: list[int], name: str) -> None:
    if len(sizes) > MAX_FILES:
        raise InputError(f"{name} holds more than the limit of {MAX_FILES:,} files.")
    if sum(sizes) > MAX_UNPACKED_BYTES:
        raise InputError(f"The contents of {name} are larger than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. A link stays a link, and permissions stay too."""
    target = path.resolve()
    unfinished = target.with_name(f".myna-{secrets.token_hex(4)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = unfinished.open("xb")
        try:
            with file:
                if target.is_file():
                    shutil.copymode(target, unfinished)
                yield file
                move_into_place(file, target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def move_into_place(finished: BinaryIO, target: Path) -> None:
    """Closes a file and renames it, on one disk. Even a power cut leaves `target` as it was, or whole."""
    with finished:
        finished.flush()
        os.fsync(finished.fileno())
    Path(finished.name).replace(target)
