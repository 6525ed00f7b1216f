"""Excel workbooks: what is known of a sheet, the limits of a table, and writing one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from nlp import InputError
from nlp.faq.checks import listed
from nlp.formats.columns import letter_of
from nlp.formats.files import MAX_UNPACKED_BYTES

MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 20_000_000
MAX_CELL_LENGTH = 32_767

Row = tuple[int, list[str]]
"""The number that an editor shows for it, and its cells."""

# The format spells what XML cannot hold as _x001B_, and so the underscore of a text that looks like that as _x005F_.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass
class Sheet:
    """A cell is known by its row's number and its place in that row."""

    title: str
    is_hidden: bool = False
    rows: list[Row] = field(default_factory=list)
    """The visible ones."""
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)
    withheld: dict[int, set[int]] = field(default_factory=dict)
    """The cells that hold something, yet count as empty."""
    merged: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """The row where a merged cell starts, and the place where it ends."""
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)

    def leave_out(self, number: int, place: int, what: str, *, wholly: bool = True) -> str:
        """Returns the text that such a cell counts as."""
        self.notes.setdefault(f"{what} are left out", []).append(f"{self.title}!{letter_of(place)}{number}")
        if wholly:
            self.withheld.setdefault(number, set()).add(place)
        return ""

    def warnings(self) -> Iterator[str]:
        filled = {place for _, cells in self.rows for place, cell in enumerate(cells) if cell}
        columns = [letter_of(place) for place in sorted(self.hidden_columns & filled)]
        for noun, names in (("column", columns), ("row", list(map(str, self.hidden_rows)))):
            if names:
                count = f"{len(names):,} hidden {noun}s are" if names[1:] else f"1 hidden {noun} is"
                yield f'In sheet "{self.title}", {count} left out: {listed(names)}.'
        yield from (f"{what}: {listed(cells)}." for what, cells in self.notes.items())


@dataclass
class Tally:
    """What a file has given so far. A small workbook can stand for a vast table, by repeating one cell's text."""

    name: str
    rows: int = 0
    cells: int = 0
    characters: int = 0

    def add(self, row: list[str], rows: int = 1) -> None:
        self.rows += rows
        self.cells += len(row)
        self.characters += sum(map(len, row))
        if self.rows > MAX_ROWS or self.cells > MAX_CELLS or self.characters > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.name} has more than the limit of {MAX_ROWS:,} rows, {MAX_CELLS:,} cells "
                f"or {MAX_UNPACKED_BYTES // 1_000_000} MB of text."
            )


def is_workbook_part(path: str) -> bool:
    return path.endswith((".xml", ".rels"))


def write_workbook(file: BinaryIO, rows: Iterable[Sequence[object]]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Myna")
    sheet.freeze_panes = "A2"
    sheet.sheet_format.defaultColWidth = 40

    def as_cell(value: object) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = _UNWRITABLE.sub(lambda char: f"_x{ord(char[0]):04X}_", value)
        if len(text) > MAX_CELL_LENGTH:
            raise InputError(f'"{value[:40]}…" is longer than an Excel cell can be. Export as CSV or JSON instead.')
        if text[0] not in "=+-@#":
            return text
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    try:
        for row in rows:
            sheet.append([as_cell(value) for value in row])
    finally:
        book.save(file)  # which also removes openpyxl's temporary file
