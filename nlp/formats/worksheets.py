"""Reads a workbook's sheets as their author sees them.

openpyxl's public readers either drop links, merges and what is hidden, or make an object of every cell in a merged
range, however vast. So this module and `cells` use its parser and style tables, which are private.
"""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from nlp import InputError
from nlp.formats.cells import style_of, text_of
from nlp.formats.columns import letter_of
from nlp.formats.workbooks import MAX_COLUMNS, Sheet, Tally

_ARGUMENT = r'\s*("(?:[^"]|"")*"|\$?[A-Z]{1,3}\$?\d{1,7})\s*'
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\({_ARGUMENT}(?:\)$|[,;](?:{_ARGUMENT}\)$)?)", re.IGNORECASE)
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_LEAST_WIDTH, _LEAST_HEIGHT = 0.5, 3
"""In characters and in points. A column or row that is dragged shut is as good as hidden."""


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        """With the formula beside its last result."""
        cell = super().parse_cell(element)
        formula = self.parse_formula(element) if element.find(FORMULA_TAG) is not None else ""
        cell["formula"] = formula if isinstance(formula, str) else "="
        cell["is_empty_text"] = element.get("t") == "str"
        return cell


def read_workbook(parts: dict[str, bytes], name: str) -> list[Sheet]:
    """From the unzipped file, so that openpyxl only ever sees what has passed the size limit."""
    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as archive:
        for path, data in parts.items():
            archive.writestr(path, data)
    has_strikes = any(re.search(rb"<(?:\w+:)?strike\b", data) for data in parts.values())
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(repacked, read_only=True, keep_links=False, rich_text=has_strikes)
            tally = Tally(name)
            return [_read_sheet(book, source, parts, has_strikes, tally) for source in book.worksheets]
    except InputError:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InputError(f"{name} is not a workbook that Myna can read. Save it as .xlsx or CSV.") from None


def _read_sheet(book: Any, source: Any, parts: dict[str, bytes], has_strikes: bool, tally: Tally) -> Sheet:
    sheet = Sheet(source.title, is_hidden=source.sheet_state != "visible")
    xml = parts[source._worksheet_path]
    parser = _Parser(io.BytesIO(xml), source._shared_strings, data_only=True, rich_text=has_strikes)
    # A table's style or a rule may paint a background that the cell does not have.
    is_painted = bool(re.search(rb"<(?:\w+:)?(?:tablePart|conditionalFormatting)\b", xml))
    style = cache(partial(style_of, book))
    rows: dict[int, list[str]] = {}
    formulas: dict[tuple[int, int], str] = {}
    for number, cells in parser.parse():
        row = rows[number] = []
        for cell in cells:
            value, place = cell["value"], cell["column"] - 1
            if (value is None and not cell["formula"]) or place >= MAX_COLUMNS:
                continue
            look, is_link = style(cell["style_id"]), "HYPERLINK(" in cell["formula"].upper()
            text, is_struck = text_of("" if value is None else value, look)
            if cell["data_type"] == "e" or (value is None and not is_link and not cell["is_empty_text"]):
                text = sheet.leave_out(number, place, "Cells with an error, or a formula with no saved result,")
            elif look.is_invisible and not is_painted:
                text = sheet.leave_out(number, place, "Texts in the colour of their background")
            elif is_struck:
                sheet.leave_out(number, place, "Struck-out texts", wholly=not text.strip())
            elif is_link:
                formulas[number, place] = cell["formula"]
            elif value and not text:
                sheet.leave_out(number, place, "Cells whose format shows nothing")
            _put(row, place, text)
        tally.add(row, rows=bool(row))
    numbers = sorted(rows)
    _add_links(sheet, rows, formulas)
    for link, address in _linked_ranges(parser, book, source._worksheet_path, parts):
        for number, place in _cells_in(link, numbers, rows, tally):
            _link(sheet, number, place, address)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        _merge(sheet, merged.ref, numbers, rows, tally)
    _hide(sheet, parser, rows)
    if parser.formatting and any(rule.font and rule.font.strike for rule in book._differential_styles.styles):
        sheet.notes["A rule may strike out texts, which are imported all the same, in"] = [sheet.title]
    return sheet


def _put(row: list[str], place: int, text: str) -> None:
    if text or place < len(row):
        row += [""] * (place + 1 - len(row))
        row[place] = text


def _add_links(sheet: Sheet, rows: dict[int, list[str]], formulas: dict[tuple[int, int], str]) -> None:
    def value_of(argument: str) -> str:
        if argument.startswith('"'):
            return argument[1:-1].replace('""', '"')
        number, column = coordinate_to_tuple(argument.replace("$", ""))
        return "".join(rows.get(number, [])[column - 1 : column])

    for (number, place), formula in formulas.items():
        call = _HYPERLINK.match(formula)
        address = value_of(call[1]) if call else ""
        if call and not any(rows[number][place : place + 1]):
            _put(rows[number], place, value_of(call[2] or call[1]))
        _link(sheet, number, place, address)


def _linked_ranges(parser: Any, book: Any, path: str, parts: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    if parser.hyperlinks.hyperlink:
        relations = get_dependents(book._archive, get_rels_path(path)) if get_rels_path(path) in parts else ()
        targets = {relation.Id: relation.Target for relation in relations}
        for link in parser.hyperlinks.hyperlink:
            yield link.ref, targets.get(link.id, "") + (f"#{link.location}" if link.location else "")


def _link(sheet: Sheet, number: int, place: int, address: str) -> None:
    if _WEB_ADDRESS.match(address.strip()):
        sheet.links[number, place] = address.strip()
    else:
        what = "Links with no web address that Myna can read keep only their words"
        sheet.notes.setdefault(what, []).append(f"{sheet.title}!{letter_of(place)}{number}")


def _cells_in(area: str, numbers: list[int], rows: dict[int, list[str]], tally: Tally) -> Iterator[tuple[int, int]]:
    """Only those that the file has, since a range may span the whole sheet."""
    left, top, right, bottom = range_boundaries(area)
    for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
        cells = rows[number][left - 1 : right]
        tally.add([*cells, ""], rows=0)
        yield from ((number, place) for place in range(left - 1, left - 1 + len(cells)))


def _merge(sheet: Sheet, area: str, numbers: list[int], rows: dict[int, list[str]], tally: Tally) -> None:
    """A cell merged over several rows belongs to each of them. What the merge covers is not seen."""
    left, top, right, bottom = range_boundaries(area)
    place, text = left - 1, "".join(rows.get(top, [])[left - 1 : left])
    for number, covered in list(_cells_in(area, numbers, rows, tally)):
        rows[number][covered] = ""
    for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
        _put(rows[number], place, text)
        sheet.merged[number, place] = top, right - 1
        if (top, place) in sheet.links:
            sheet.links[number, place] = sheet.links[top, place]
        if place in sheet.withheld.get(top, ()):
            sheet.withheld.setdefault(number, set()).add(place)
        tally.add(rows[number][: place + 1], rows=0)


def _hide(sheet: Sheet, parser: Any, rows: dict[int, list[str]]) -> None:
    def is_shut(size: dict[str, str], key: str, least: float) -> bool:
        return size.get("hidden") in ("1", "true") or float(size.get(key, least)) < least

    for size in parser.column_dimensions.values():
        if is_shut(size, "width", _LEAST_WIDTH):
            sheet.hidden_columns.update(range(int(size["min"]) - 1, min(int(size["max"]), MAX_COLUMNS)))
    for number, row in sorted(rows.items()):
        if not is_shut(parser.row_dimensions.get(str(number), {}), "ht", _LEAST_HEIGHT):
            sheet.rows.append((number, row))
        elif any(row):
            sheet.hidden_rows.append(number)
            sheet.withheld.setdefault(number, set()).update(place for place, cell in enumerate(row) if cell)
