"""Reads CSV, TSV and xlsx as people save them. The header row tells where the table starts and what separates cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from nlp.errors import InputError
from nlp.faq.documents import MAX_BYTES, decode, tidy_text
from nlp.formats.columns import INTENT, SETTINGS, Column, columns_of
from nlp.formats.files import is_zip, unzip
from nlp.formats.formulas import unguard
from nlp.formats.workbooks import Row, Tally, is_workbook_part, read_workbook

_ROWS_SEARCHED_FOR_A_HEADER = 30
_MAX_COLUMNS = 16_384
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SPACE_AFTER_A_QUOTE = r'(?:^|(?<={0}))( *+"(?:[^"]|"")*+")(?: *+(?={0}|$))?'

Accepts = Callable[[set[str]], bool]
"""Whether columns with these roles make the table that is looked for."""


@dataclass(frozen=True)
class Table:
    place: str
    """What a row's number follows in a message, such as `faq.csv, line`."""
    columns: list[Column]
    rows: list[Row]
    """None is blank, and each has a cell for every column."""

    def having(self, role: str) -> list[Column]:
        return [column for column in self.columns if column.role == role]


def read_tables(data: bytes, name: str, accepts: Accepts, example: str) -> tuple[list[Table], list[str]]:
    """The file's table, or one for each sheet, and warnings. `example` is a header to suggest when none is found."""
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise InputError(f"{name} is an old .xls workbook or has a password. Save it as .xlsx or CSV, without one.")
    tables, warnings = _in_workbook(data, name, accepts) if is_zip(data) else (_in_text(data, name, accepts), [])
    if not tables:
        raise InputError(f"{name} has no row that names the columns Myna needs. Start it with a row such as: {example}")
    if not any(table.rows for table in tables):
        raise InputError(f"{name} has no rows under its header.")
    return tables, warnings


def _in_workbook(data: bytes, name: str, accepts: Accepts) -> tuple[list[Table], list[str]]:
    tables, warnings = [], []
    for sheet in read_workbook(unzip(data, name, is_workbook_part), name):
        rows = iter(sheet.rows)
        if not sheet.hidden and (header := _find_header(rows, accepts)):
            tables.append(_table(f'{name}, sheet "{sheet.title}", row', header, rows, separator=""))
            if sheet.has_links:
                warnings.append(f'Sheet "{sheet.title}" has links. Only the text that their cells show is imported.')
        elif any(any(cells) for _, cells in sheet.rows):
            cause = "it is hidden" if sheet.hidden else "no row names its columns"
            warnings.append(f'Sheet "{sheet.title}" is left out: {cause}.')
    return tables, warnings


def _in_text(data: bytes, name: str, accepts: Accepts) -> list[Table]:
    text = decode(data, name)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    csv.field_size_limit(MAX_BYTES)
    for separator in ",;\t|":
        start = csv.reader(io.StringIO(text[:200_000], newline=None), delimiter=separator, skipinitialspace=True)
        if not _find_header(enumerate(start), accepts):
            continue
        rows = _split(text, separator, name)
        if header := _find_header(rows, accepts):
            return [_table(f"{name}, line", header, rows, separator)]
    return []


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if '" ' in text:
        text = re.sub(_SPACE_AFTER_A_QUOTE.format(f"[{separator}]"), r"\1", text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, tally = 1, Tally(name)
    try:
        for row in reader:
            tally.add(row)
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{name}, line {line}: a cell starts with a quote (") but does not end with one. '
            'Put the whole cell in quotes, and double each quote inside it ("").'
        ) from None


def _find_header(rows: Iterator[Row], accepts: Accepts) -> Row | None:
    """Takes rows up to and including the header."""
    for number, cells in islice((row for row in rows if any(row[1])), _ROWS_SEARCHED_FOR_A_HEADER):
        if accepts({column.role for column in columns_of(cells[:_MAX_COLUMNS])}):
            return number, cells[:_MAX_COLUMNS]
    return None


def _check_header(columns: list[Column], place: str) -> None:
    names = Counter(column.heading.lower() for column in columns)
    for column in columns:
        if column.role == INTENT and names[column.heading.lower()] > 1:
            raise InputError(f'{place} has two columns called "{column.heading}". Keep one.')
    if {"intent", "confidence", "label"} <= set(names):
        raise InputError(
            f'{place} heads a log, whose "intent" column holds guesses. '
            'To use its labelled rows, keep only the columns "text" and "label".'
        )


def _table(place: str, header_row: Row, rows: Iterable[Row], separator: str) -> Table:
    number, header = header_row
    columns = columns_of(header)
    _check_header(columns, f"{place} {number}")
    headings = [tidy_text(heading) for heading in header]
    width = columns[-1].place + 1
    is_export = any(column.role == SETTINGS for column in columns)
    kept: list[Row] = []
    padded = Tally(place.rpartition(",")[0])
    for number, raw in rows:
        cells = [tidy_text(unguard(cell) if is_export else cell) for cell in raw]
        if separator and any(cells[len(header) :]):
            raise InputError(
                f"{place} {number} has more cells than the header. "
                f'If a text there holds {separator!r}, put that text in quotes (").'
            )
        if any(cells) and cells != headings:
            if len(cells) < width:
                cells += [""] * (width - len(cells))
                padded.add(cells)
            kept.append((number, cells))
    return Table(place, columns, kept)
