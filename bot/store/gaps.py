"""Copies of rows that SQLite leaves in the unused middle of its pages.

`secure_delete` overwrites a row where it is deleted. But rows also move between pages, and the place that one has
left keeps its bytes. VACUUM would drop them by rewriting the whole database while every reply waits. This overwrites
just those bytes, which SQLite never reads: https://www.sqlite.org/fileformat2.html#b_tree_pages
"""

import os
import struct
import threading
from functools import cache
from io import FileIO
from pathlib import Path

_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
"""Of b-tree pages, by their first byte."""

MOST_PAGES = 2 << 24
"""Other pages start with a page number, whose first byte is below 2 in a file of fewer pages than this (128 GB)."""

_seeking = threading.Lock()


def wipe(database: Path, page_size: int, pages: range) -> None:
    """The caller must hold the write lock, with the write-ahead log empty, so that no page can change."""
    file, offset = _opened(database, database.stat().st_ino), pages.start * page_size
    with _seeking:
        file.seek(offset)
        data = file.read(len(pages) * page_size)
        for page in range(0, len(data) - page_size + 1, page_size):
            # This skips the file's first page, which starts with a letter and holds only the schema.
            if header := _HEADER_SIZES.get(data[page]):
                cells, content = struct.unpack_from(">HH", data, page + 3)
                start, end = page + header + 2 * cells, page + (content or 65536)
                if start < end <= page + page_size and data[start:end] != bytes(end - start):
                    file.seek(offset + start)
                    file.write(bytes(end - start))


def flush(database: Path) -> None:
    os.fsync(_opened(database, database.stat().st_ino).fileno())


@cache
def _opened(database: Path, inode: int) -> FileIO:
    """Never closed: closing any descriptor of a file drops all of a process's POSIX locks on it, SQLite's too."""
    return FileIO(os.open(database, os.O_RDWR | getattr(os, "O_BINARY", 0)), "r+", closefd=False)
