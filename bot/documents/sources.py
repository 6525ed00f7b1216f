"""The sources that the operator has named."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from bot.settings import Settings
from nlp.formats.fetching import is_address, shown

if TYPE_CHECKING:
    from nlp.documents.files import File, Unreadable


@dataclass(frozen=True)
class Source:
    key: str
    """Made from what the config says, so that its pages outlast a move to another machine or a new password."""
    name: str
    """Fit to show."""
    location: str
    """An address, or an absolute path."""
    base_url: str
    private: tuple[str, ...]
    """Paths that are never read."""

    @property
    def is_site(self) -> bool:
        return is_address(self.location)

    def files(self, known: Collection[str] = ()) -> Iterator[File | Unreadable]:
        """Read one by one, as they are asked for. `known` are the pages that it had before."""
        if self.is_site:
            from nlp.documents.crawling import crawl

            return crawl(self.location, known)
        from nlp.documents.files import walk

        return walk(Path(self.location), [Path(path) for path in self.private])


def sources_of(settings: Settings) -> list[Source]:
    folder = settings.config.parent if settings.config else Path.cwd()
    private = tuple(str(path) for path in (settings.data_dir, settings.config, settings.intents) if path)

    def source(written: str) -> Source:
        key = sha256(re.sub("(?<=//)[^/]*@", "", written).rstrip("/").encode()).hexdigest()[:16]
        if is_address(written):
            return Source(key, shown(written), written, "", ())
        return Source(key, written, str(folder / Path(written).expanduser()), settings.documents.base_url, private)

    return list({one.key: one for one in map(source, settings.documents.sources)}.values())
