"""The files of a source, and the walk through a folder that finds them."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from nlp import InputError
from nlp.formats.files import read_file

MAX_PAGES = 20_000
"""Of one source."""
KINDS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **{".rst": "rst", ".txt": "text", ".pdf": "pdf"},
}
_NOT_DOCUMENTS = {"node_modules", "site-packages", "__pycache__", "__MACOSX", "requirements.txt", "robots.txt"}


@dataclass(frozen=True)
class File:
    name: str
    """Its path inside the folder, or its address."""
    kind: str
    data: bytes
    address: str = ""
    """Only of a file from the web, as is `text`, which its server said how to decode."""
    text: str = ""


@dataclass(frozen=True)
class Unreadable:
    name: str
    reason: str
    is_gone: bool = False
    """Otherwise it may be back tomorrow."""


def kind_of(name: str) -> str:
    return KINDS.get(PurePosixPath(name).suffix.lower(), "")


def too_many_pages(source: object) -> InputError:
    return InputError(
        f"{source} has more than the limit of {MAX_PAGES:,} pages. Name only the parts that members need."
    )


def walk(source: Path, private: Collection[Path] = ()) -> Iterator[File | Unreadable]:
    """A file, or those in a folder, but nothing hidden, `private` or linked from elsewhere."""
    root = source.resolve()
    closed = {path.resolve() for path in private}
    if root in closed:
        raise InputError(f"{source} holds Myna's own settings or data, which members must not read.")
    if not root.exists():
        raise InputError(f"{source} does not exist.")
    if root.is_file() and not kind_of(source.name):
        raise InputError(f"{source} is not a kind of file that Myna reads: {', '.join(KINDS)}.")
    errors: list[OSError] = []
    paths = {source.name: root} if root.is_file() else _paths_in(root, closed, errors)
    for closed_folder in errors:
        name = _name(Path(closed_folder.filename).relative_to(root).as_posix())
        yield Unreadable(name, f"Cannot read the folder {name}: {closed_folder.strerror}.")
    for name, path in paths.items():
        try:
            yield File(name, kind_of(name), read_file(path))
        except InputError as error:
            yield Unreadable(name, _name(str(error)))


def _paths_in(root: Path, closed: set[Path], errors: list[OSError]) -> dict[str, Path]:
    def is_open(path: Path) -> bool:
        """Judged by where a link leads, as well as by its own name."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(root):
            return False
        parts = real.relative_to(root).parts
        hidden = any(part.startswith((".", "~$")) or part in _NOT_DOCUMENTS for part in (path.name, *parts))
        return not hidden and closed.isdisjoint(root.joinpath(*parts[: end + 1]) for end in range(len(parts)))

    paths = {}
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = sorted(name for name in folders if is_open(Path(folder, name)))
        for path in (Path(folder, name) for name in sorted(names) if kind_of(name)):
            if is_open(path) and path.is_file():
                paths[_name(path.relative_to(root).as_posix())] = path
        if len(paths) > MAX_PAGES:
            raise too_many_pages(root)
    return paths


def _name(path: str) -> str:
    """A file's name may be no valid text, which could not be stored."""
    return path.encode(errors="backslashreplace").decode()


def published(name: str, base_url: str) -> str:
    """Where a folder's file is on the web. A code host shows it under its own name, and a site builder renames it."""
    if not base_url:
        return ""
    path = PurePosixPath(name)
    if not any(part in f"{base_url}/" for part in ("/blob/", "/tree/", "/src/")):
        if kind_of(name) == "rst":
            name = str(path.with_suffix(".html"))
        elif kind_of(name) == "markdown":
            is_index = path.stem.lower() in ("index", "_index", "readme")
            name = name.removesuffix(path.name if is_index else path.suffix)
    return f"{base_url.rstrip('/')}/{quote(name)}"
