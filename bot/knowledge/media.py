"""The pictures and files of answers. The owner keeps them in `media/`, beside the intents file.

The database holds a copy of each that an answer names, so that a backup and every process have it.
"""

import logging
import re
import stat
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path, PurePosixPath

from adapters.base import LARGEST_FILE, File, Reply
from bot.errors import Refusal
from bot.store import media
from bot.store.database import Database
from nlp import InputError
from nlp.faq.intents import Intent
from nlp.faq.media import FOLDER, MOST_FILES, is_plain, link_to, linked_in, named_by, without_links

log = logging.getLogger(__name__)

MEGABYTES = LARGEST_FILE // 1_000_000

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class Media:
    def __init__(self, db: Database, intents_file: Path) -> None:
        self._db = db
        self._folder = intents_file.absolute().parent.resolve() / FOLDER
        self._seen: dict[str, tuple[int, int, int]] = {}
        """The state in which each file was last copied."""

    def attach(self, reply: Reply, intents: Iterable[Intent]) -> Reply:
        """Only a file that the team's own text names is sent, whatever was filled into that text."""
        if not linked_in(reply.text):
            return reply
        allowed = {name for intent in intents for name in named_by(intent)}
        wanted = [name for name in linked_in(reply.text) if name in allowed][:MOST_FILES]
        found = {name: data for name in wanted if (data := self.read(name))}
        for name in (name for name in wanted if name not in found):
            log.warning("An answer is sent without its file. %s", self._problem(name))
        text = without_links(reply.text, found)
        files = [File(PurePosixPath(name).name, data) for name, data in found.items()]
        return replace(reply, text=text if text or files else ", ".join(wanted), files=files)

    def read(self, name: str) -> bytes | None:
        if self._copy_in(name):
            return None
        with self._db.read() as connection:
            return media.get(connection, name)

    def take_in(self, names: Iterable[str]) -> None:
        """Copies those of these files that have changed in the folder."""
        for name in names:
            self._copy_in(name)

    def add(self, name: str, data: bytes) -> str:
        """Keeps an upload, and returns the Markdown that sends it. It never takes the place of another file."""
        if not 0 < len(data) <= LARGEST_FILE:
            raise Refusal("media.too_large" if data else "media.empty", name=name, megabytes=MEGABYTES)
        given = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
        ending = re.sub(r"[^a-z0-9.]", "", given.suffix.lower())[:10].rstrip(".")
        stem = re.sub(r"[^\w-]+", "-", given.stem).strip("-")[:40] or "file"
        kept = f"{stem}-{sha256(data).hexdigest()[:8]}{ending}"
        with self._db.write() as connection:
            media.put(connection, kept, data, time.time())
        with suppress(InputError):  # In a container the folder may be read-only, and the database's copy will do.
            self._write(kept, data)
        return link_to(kept, picture=ending in _PICTURES)

    def write_out(self) -> list[Path]:
        """Makes the folder agree with the database. Returns where it has kept the files that differed."""
        from nlp.formats.importing import keep_backup

        kept = []
        with self._db.read() as connection:
            for name in media.names(connection):
                if (data := media.get(connection, name)) and (path := self._path(name)):
                    if path.is_file() and path.read_bytes() != data:
                        kept.append(keep_backup(path))
                    self._write(name, data)
        return list(filter(None, kept))

    def problems(self, intents: Iterable[Intent]) -> Iterator[str]:
        for intent in intents:
            names = named_by(intent)
            yield from (f'Intent "{intent.tag}": {problem}' for name in names if (problem := self._problem(name)))

    def _problem(self, name: str) -> str:
        if problem := self._copy_in(name):
            return f"{FOLDER}/{name} {problem}."
        with self._db.read() as connection:
            return "" if name in media.names(connection) else f"There is no file {name} in {self._folder}."

    def _copy_in(self, name: str) -> str:
        """Returns why the file may not be sent. One that the folder lacks may well be in the database."""
        if not (path := self._path(name)):
            return f"is not a file inside {self._folder}"
        try:
            found = path.stat()
            if not stat.S_ISREG(found.st_mode) or not 0 < found.st_size <= LARGEST_FILE:
                return f"must be a file of 1 byte to {MEGABYTES} MB"
            if self._seen.get(name) == (state := (found.st_mtime_ns, found.st_size, found.st_ino)):
                return ""
            data = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            return f"cannot be read: {error.strerror}"
        with self._db.read() as connection:
            changed = media.get(connection, name) != data
        if changed:
            with self._db.write() as connection:
                # Each machine has a folder of its own, and only the one where a file was replaced has the newest.
                media.put(connection, name, data, found.st_mtime, only_if_newer=self._db.shared)
        self._seen[name] = state
        return ""

    def _path(self, name: str) -> Path | None:
        """None if it leads out of the folder, also by a symbolic link, which the folder itself may be."""
        try:
            path = (self._folder / name).resolve() if is_plain(name) else None
        except (OSError, RuntimeError, ValueError):  # A loop of links, or a name that this system cannot spell.
            return None
        return path if path and path.is_relative_to(self._folder) else None

    def _write(self, name: str, data: bytes) -> None:
        from nlp.formats.files import replacing

        if path := self._path(name):
            with replacing(path) as file:
                file.write(data)
