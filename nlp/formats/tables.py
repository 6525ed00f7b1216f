"""Reads CSV, TSV and xlsx as people save them. The header row tells where the table starts and what separates cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import quote

from nlp import InputError
from nlp.faq.checks import listed
from nlp.faq.decoding import MAX_BYTES, decode, tidy_text
from nlp.formats.columns import HOW_TO_NAME, Column, ColumnChoice, ColumnsError, check_columns, columns_of
from nlp.formats.files import is_zip, unzip
from nlp.formats.formulas import unguard
from nlp.formats.headings import ANSWER, INTENT, LANGUAGE, QUESTION, SETTINGS, STATUS, is_unpublished, read_heading
from nlp.formats.workbooks import MAX_COLUMNS, Row, Sheet, Tally, is_workbook_part

QUESTION_MARKS = ("?", "？", "؟")

_ROWS_SEARCHED_FOR_A_HEADER = 30
_END_OF_A_CODE_BLOCK = "```"  # Around a table that was copied from a chat.
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_SPACE_AFTER_A_QUOTE = r'(?:^|(?<={0}))( *+"(?:[^"]|"")*+")(?: *+(?={0}|$))?'

Accepts = Callable[[set[str]], bool]
"""Whether columns with these roles make the table that is looked for."""
_Header = tuple[int, list[Column]]


@dataclass(frozen=True)
class Table:
    place: str
    """What a row's number follows in a message, such as `faq.csv, line`."""
    columns: list[Column]
    sheet: Sheet
    rows: list[Row] = field(default_factory=list)
    """None is blank, and each has a cell for every column."""
    after_a_gap: set[int] = field(default_factory=set)
    """The numbers of the rows that follow a blank one."""

    def having(self, role: str) -> list[Column]:
        return [column for column in self.columns if column.role == role]


def read_tables(
    data: bytes, name: str, accepts: Accepts, example: str, choice: ColumnChoice | None = None
) -> tuple[list[Table], list[str]]:
    """The file's tables, and warnings. `example` is a header to suggest when none is found.

    `choice` is given where the user has a way to name columns.
    """
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise InputError(f"{name} is an old .xls workbook or has a password. Save it as .xlsx or CSV, without one.")
    reader = _Reader(name, accepts, choice or ColumnChoice())
    tables = reader.read_workbook(data) if is_zip(data) else reader.read_text(data)
    if not tables:
        columns = columns_of(reader.likely_header, ColumnChoice())
        if choice:
            problem = f"{name} has no row with the columns that you named, and both a question and an answer or intent."
        else:
            problem = f"{name} has no row that names the columns Myna needs. Start it with a row such as: {example}"
        if choice is not None and columns:
            found = listed(f"{column.letter}: {column.heading[:40]}" for column in columns if column.heading)
            problem += f"\nIts columns are {found}." + ("" if choice else f" You can also {HOW_TO_NAME}.")
        raise ColumnsError("\n".join([problem, *reader.warnings[:3]]), columns)
    if not any(table.rows for table in tables):
        raise InputError(" ".join([f"{name} has no rows under its header.", *reader.warnings[:3]]))
    return tables, reader.warnings


@dataclass
class _Reader:
    name: str
    accepts: Accepts
    choice: ColumnChoice
    warnings: list[str] = field(default_factory=list)
    likely_header: list[str] = field(default_factory=list)
    """The fullest of the first rows, to show when none is a header."""

    def read_workbook(self, data: bytes) -> list[Table]:
        from nlp.formats.worksheets import read_workbook

        sheets = read_workbook(unzip(data, self.name, is_workbook_part), self.name)
        sheets = [sheet for sheet in sheets if sheet.withheld or any(any(cells) for _, cells in sheet.rows)]
        tables: list[Table] = []
        for sheet in sheets:
            if sheet.is_hidden:
                cause = "it is hidden"
            elif is_unpublished(sheet.title) and sum(not other.is_hidden for other in sheets) > 1:
                cause = "its name says that it is not for members. Rename it to import it"
            else:
                self.warnings += sheet.warnings()
                if header := self._find_header(sheet.rows, sheet):
                    tables += self._tables(f'{self.name}, sheet "{sheet.title}", row', header, sheet.rows, sheet, "")
                    continue
                cause = "no row names its columns"
            self.warnings.append(f'Sheet "{sheet.title}" is left out: {cause}.')
        return tables

    def read_text(self, data: bytes) -> list[Table]:
        text = decode(data, self.name, self.warnings.append)
        if not text.strip():
            raise InputError(f"{self.name} is empty.")
        csv.field_size_limit(MAX_BYTES)
        sheet = Sheet("")
        starts = {separator: _first_rows(text, separator) for separator in ",;\t|"}
        # Columns that are named by their letters are found with any separator that splits a row.
        for separator in sorted(starts, key=lambda key: -sum(len(cells) > 1 for _, cells in starts[key])):
            if not self._find_header(starts[separator], sheet):
                continue
            if header := self._find_header(_split(text, separator, self.name), sheet):
                rows = _split(text, separator, self.name)
                return list(self._tables(f"{self.name}, line", header, rows, sheet, separator))
        return []

    def _find_header(self, rows: Iterable[Row], sheet: Sheet) -> _Header | None:
        """The header's number and columns. For a table without one, the number before its first row."""
        start = islice((row for row in rows if any(row[1])), _ROWS_SEARCHED_FOR_A_HEADER)
        by_position = None
        for number, cells in start:
            header = _visible(cells[:MAX_COLUMNS], sheet)
            self.likely_header = max(self.likely_header, header, key=lambda row: sum(map(bool, row)))
            if not self._fits(columns := columns_of(header, self.choice)):
                continue
            named = [column for column in columns if column.is_named]
            names = {name.strip().casefold() for names in self.choice.names.values() for name in names}
            is_known = any(column.heading.casefold() in names or read_heading(column.heading).role for column in named)
            asks = any(column.heading.endswith(QUESTION_MARKS) and column.role == QUESTION for column in named)
            if self.choice.has_header and (is_known or not named):
                return number, columns
            if self.choice.has_header and not asks:
                by_position = by_position or (number, columns)
            elif self._fits(columns := [column.without_heading() for column in columns]):
                by_position = by_position or (number - 1, columns)
        return by_position

    def _fits(self, columns: list[Column]) -> bool:
        is_a_title = sum(bool(column.heading) for column in columns) == 1
        return self.accepts({column.role for column in columns}) and not is_a_title

    def _tables(
        self, place: str, header: _Header, rows: Iterable[Row], sheet: Sheet, separator: str
    ) -> Iterator[Table]:
        """One, and another for each time that the header stands again with its columns in another order."""
        start, columns = header
        check_columns(columns, f"{place} {start}")
        table, padded, previous = Table(place, columns, sheet), Tally(self.name), start
        headings = {column.heading.casefold() for column in columns}
        is_export = bool(table.having(SETTINGS))
        for number, raw in rows:
            if number <= start:
                continue
            cells = [tidy_text(unguard(cell) if is_export else cell) for cell in raw]
            if separator and any(cells[len(columns) :]):
                raise InputError(
                    f"{place} {number} has more cells than the header. "
                    f'If a text there holds {separator!r}, put that text in quotes (").'
                )
            if sheet.hidden_columns:
                cells = _without(cells, sheet.hidden_columns, table.columns)
            if not any(cells) or cells == [_END_OF_A_CODE_BLOCK]:
                previous = 0
                continue
            if len(cells) < len(columns):
                cells += [""] * (len(columns) - len(cells))
                padded.add(cells)
            if all(cell.casefold() in headings for cell in cells if cell) and _is_a_header(cells, table.columns):
                if self._fits(again := columns_of(cells, self.choice)) and again != table.columns:
                    yield table
                    table = Table(place, again, sheet)
                previous = 0
            elif not (sheet.merged and _is_under_the_header(number, start, table)):
                if not previous or (not separator and _skips_a_blank_row(previous, number, sheet)):
                    table.after_a_gap.add(number)
                table.rows.append((number, _with_links(number, cells, table) if sheet.links else cells))
                previous = number
        yield table


def _first_rows(text: str, separator: str) -> list[Row]:
    rows = csv.reader(io.StringIO(text[:200_000], newline=None), delimiter=separator, skipinitialspace=True)
    return list(islice(((number, row) for number, row in enumerate(rows, 1) if any(row)), _ROWS_SEARCHED_FOR_A_HEADER))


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


def _visible(header: list[str], sheet: Sheet) -> list[str]:
    """A hidden column is still read if it holds no text for members, and the others mean something else without it."""
    if not sheet.hidden_columns:
        return header
    roles = [read_heading(cell).role for cell in header]
    needed = (SETTINGS, LANGUAGE, STATUS, *([INTENT] if SETTINGS in roles else []))
    return ["" if at in sheet.hidden_columns and roles[at] not in needed else cell for at, cell in enumerate(header)]


def _without(cells: list[str], hidden: set[int], columns: list[Column]) -> list[str]:
    needed = {column.place for column in columns if column.role and column.heading}
    return ["" if place in hidden and place not in needed else cell for place, cell in enumerate(cells)]


def _is_a_header(cells: list[str], columns: list[Column]) -> bool:
    return sorted(filter(None, map(str.casefold, cells))) == sorted(c.heading.casefold() for c in columns if c.heading)


def _is_under_the_header(number: int, start: int, table: Table) -> bool:
    """Whether this is the second line of a header whose cells are merged downwards."""
    return any(table.sheet.merged.get((number, column.place), (number,))[0] <= start for column in table.columns)


def _skips_a_blank_row(previous: int, number: int, sheet: Sheet) -> bool:
    return any(between not in sheet.withheld for between in range(previous + 1, number))


def _with_links(number: int, cells: list[str], table: Table) -> list[str]:
    for column in table.having(ANSWER):
        text, address = cells[column.place], table.sheet.links.get((number, column.place))
        if text and address and address.removeprefix("mailto:").rstrip("/") not in text:
            address = re.sub(r"[\s()<>\\]", lambda char: quote(char[0], safe=""), address)
            words = re.sub(r"[][\\]", r"\\\g<0>", text)
            cells[column.place] = f"{text}\n{address}" if "\n" in text else f"[{words}]({address})"
    return cells
