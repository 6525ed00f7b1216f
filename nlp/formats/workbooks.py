"""Excel workbooks, as rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, BinaryIO, NamedTuple

from nlp.errors import InputError
from nlp.formats.files import MAX_UNPACKED_BYTES

MAX_ROWS = 1_000_000
MAX_CELLS = 20_000_000
MAX_CELL_LENGTH = 32_767

Row = tuple[int, list[str]]
"""The number that an editor shows for it, and its cells."""

# The format spells what XML cannot hold as _x001B_, and so the underscore of a text that looks like that as _x005F_.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')


class Sheet(NamedTuple):
    title: str
    rows: list[Row]
    hidden: bool
    has_links: bool


@dataclass
class Tally:
    """What a file has given so far. A small workbook can stand for a vast table, by repeating one cell's text."""

    name: str
    rows: int = 0
    cells: int = 0
    characters: int = 0

    def add(self, row: list[str]) -> None:
        self.rows += 1
        self.cells += len(row)
        self.characters += sum(map(len, row))
        if self.rows > MAX_ROWS or self.cells > MAX_CELLS or self.characters > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.name} has more than the limit of {MAX_ROWS:,} rows, {MAX_CELLS:,} cells "
                f"or {MAX_UNPACKED_BYTES // 1_000_000} MB of text."
            )


def is_workbook_part(path: str) -> bool:
    return path.endswith((".xml", ".rels"))


def read_workbook(parts: dict[str, bytes], name: str) -> list[Sheet]:
    """From the unzipped file, so that openpyxl only ever sees what has passed the size limit."""
    import openpyxl

    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as archive:
        for path, data in parts.items():
            archive.writestr(path, data)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(repacked, read_only=True, data_only=True, keep_links=False)
            tally = Tally(name)
            return [_sheet(sheet, parts[sheet._worksheet_path], tally) for sheet in book.worksheets]
    except InputError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InputError(f"{name} is not a workbook that Myna can read. Save it as .xlsx or CSV.") from None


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


def _sheet(sheet: Any, xml: bytes, tally: Tally) -> Sheet:
    from openpyxl.utils import column_index_from_string

    sheet.reset_dimensions()  # other programs state them wrongly
    rows: list[list[str]] = []
    for row in sheet.iter_rows():
        rows.append([_shown(cell) for cell in row])
        tally.add(rows[-1])
    # A cell merged over several rows belongs to each of them.
    for letters, first, last in _MERGED.findall(xml):
        column = column_index_from_string(letters.decode())
        merged = rows[int(first) - 1 : int(last)]
        for below in merged:
            below += [""] * (column - len(below))
            below[column - 1] = merged[0][column - 1]
            tally.add(below)
    return Sheet(sheet.title, list(enumerate(rows, 1)), sheet.sheet_state != "visible", b"<hyperlink " in xml)


def _shown(cell: Any) -> str:
    """What was typed, for a cell that Excel took for a number or a date."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (datetime, time)):
        return str(value).removesuffix(" 00:00:00") if value.second else re.sub(r"( 00:00)?:00$", "", str(value))
    if not isinstance(value, (int, float)):
        return str(value)
    style = cell.number_format.partition(";")[0]
    if "%" in style:
        return f"{value * 100:.15g}%"
    if re.fullmatch("0+", style) and value == int(value):
        return f"{int(value):0{len(style)}}"
    if not (currency := re.search(r"[$€£¥₩₹₽원元円]", style.replace("[$", ""))):
        return f"{value:.15g}"
    amount = f"{value:.2f}" if "0.00" in style else f"{value:.15g}"
    return currency[0] + amount if "#" in currency.string[currency.end() :] else f"{amount} {currency[0]}"
