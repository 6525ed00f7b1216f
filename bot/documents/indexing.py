"""Brings the database's passages up to date with the sources, and redoes only what has changed.

Each page is committed by itself, so replies go on meanwhile, and a run that is killed loses one page's work.
A serving bot runs this module as a process of its own.
"""

import time
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from bot.background import Json, Progress, work_for_parent
from bot.documents.sources import Source
from bot.store import documents, records
from bot.store.database import Database
from nlp import InputError
from nlp.documents.files import File, Unreadable
from nlp.documents.passages import Passage, passages_of
from nlp.documents.search import load_models, passage_terms, vectors_of
from nlp.encoder.sentences import Encoder

MAX_PASSAGES = 200_000
"""Of one source."""
_READING = 1
"""Raised whenever the same file would give other passages or terms."""
_STEP = 200
_PROGRESS_SECONDS = 2
_SMALLEST_SITE = 5


def index(db: Database, sources: Sequence[Source], progress: Progress) -> None:
    """The caller holds the lock `indexing`. A source that fails keeps its pages, and the admins are told."""
    for source in sources:
        with db.write() as connection:
            documents.add_source(connection, source.key)
        with db.read() as connection:
            before = documents.states(connection)[source.key]
        if not before.tried:
            progress(f"Adding {source.name}. Anyone who can ask the bot can read it.")
        run = _Run(db, source, progress)
        try:
            run.update()
            state: dict[str, Any] = {"error": "", "indexed": time.time()}
        except InputError as error:
            progress(f"Cannot index {source.name}. {error}" + " Its last good copy stays in use." * bool(before.pages))
            state = {"error": str(error)}
        with db.write() as connection:
            documents.set_state(connection, source.key, tried=time.time(), skipped=run.skipped, **state)
            if state["error"] and not before.error:
                records.post_notice(connection, "documents.failed", source=source.name, cause=state["error"])
            if new := [reason for name, reason in run.skipped.items() if name in run.kept - before.skipped.keys()]:
                records.post_notice(connection, "documents.broken", source=source.name, count=len(new), cause=new[0])


class _Run:
    def __init__(self, db: Database, source: Source, progress: Progress) -> None:
        self._db, self._source, self._progress = db, source, progress
        self._told = time.monotonic()
        self._read = set[str]()
        self._changed = self._passages = 0
        self.skipped: dict[str, str] = {}
        """Why, by the file's name."""
        self.kept = set[str]()
        """Those of the skipped that may be mended. Their last good copy stays."""

    def update(self) -> None:
        source, encoder = self._source, load_models(self._progress).encoder
        with self._db.read() as connection:
            known = documents.pages_of(connection, source.key)
        for file in source.files(known):
            if trouble := file if isinstance(file, Unreadable) else self._take(file, known.get(file.name), encoder):
                self._progress(f"Skipped: {trouble.reason}")
                self.skipped[trouble.name] = trouble.reason
                self.kept.update([] if trouble.is_gone else [trouble.name])
            self._tell()
        if not self._read:
            raise InputError(f"{source.name} has no page that Myna can read.")
        if source.is_site and len(self._read) == 1 and len(known) >= _SMALLEST_SITE and not self.skipped:
            raise InputError(f"{source.name} had {len(known):,} pages and now shows only one, as if it were closed.")
        within_kept = tuple(f"{name}/" for name in self.kept if not source.is_site)
        gone = [name for name in known.keys() - self._read - self.kept if not name.startswith(within_kept)]
        documents.remove_pages(self._db, source.key, gone)
        if self._changed or gone:
            self._progress(
                f"Indexed {source.name}. Pages: {len(self._read):,}; new or changed: {self._changed:,}; "
                f"removed: {len(gone):,}."
            )

    def _take(self, file: File, stored: tuple[str, int] | None, encoder: Encoder) -> Unreadable | None:
        recipe = f"{_READING} {encoder.identity} {self._source.base_url} "
        digest = sha256(recipe.encode() + file.data).hexdigest()[:32]
        if not stored or digest != stored[0]:
            try:
                passages = passages_of(file, self._source.base_url)
            except InputError as error:
                return Unreadable(file.name, str(error))
            except Exception as error:  # A reader's own failure on one odd file must not cost the others.
                return Unreadable(file.name, f"{file.name} cannot be read ({type(error).__name__}).")
            self._count(len(passages))
            rows = []
            for start in range(0, len(passages), _STEP):
                rows += self._rows(passages[start : start + _STEP], encoder)
                self._tell()
            with self._db.write() as connection:
                documents.put_page(connection, self._source.key, file.name, digest, rows)
            self._changed += 1
        else:
            self._count(stored[1])
        self._read.add(file.name)
        return None

    def _rows(self, passages: Sequence[Passage], encoder: Encoder) -> list[dict[str, Any]]:
        """Words that are stored already, on this page or another, are not encoded again."""
        meanings = [sha256(f"{encoder.identity} {one.searched()}".encode()).hexdigest()[:24] for one in passages]
        with self._db.read() as connection:
            vectors = documents.vectors(connection, meanings)
        if new := {meaning: one for meaning, one in zip(meanings, passages, strict=True) if meaning not in vectors}:
            vectors |= zip(new, (row.tobytes() for row in vectors_of(encoder, list(new.values()))), strict=True)
        return [
            {name: getattr(one, name) for name in ("key", "title", "heading", "link", "text")}
            | {"meaning": meaning, "vector": vectors[meaning], "terms": passage_terms(one).tobytes()}
            for meaning, one in zip(meanings, passages, strict=True)
        ]

    def _count(self, passages: int) -> None:
        self._passages += passages
        if self._passages > MAX_PASSAGES:
            raise InputError(f"{self._source.name} has more than the limit of {MAX_PASSAGES:,} passages.")

    def _tell(self) -> None:
        if time.monotonic() - self._told > _PROGRESS_SECONDS:
            self._told = time.monotonic()
            self._progress(f"Indexing {self._source.name}. Pages so far: {len(self._read):,}.")


def _index_for_parent(job: Json, progress: Progress) -> Json:
    db = Database(Path(job["data_dir"]), job["database_url"])
    with db.lock("indexing", wait=True):
        index(db, [Source(**source) for source in job["sources"]], progress)
    return {"finished": True}


if __name__ == "__main__":
    work_for_parent(_index_for_parent)
