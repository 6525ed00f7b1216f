"""What a workbook's cell shows: its number in its format, and its text without what is struck out."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from xlfmt import format_value

# The format spells what XML cannot hold as _x001B_, and so the underscore of a text that looks like that as _x005F_.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")

# These built-in formats are dates and times in the style of the reader's country, which the file does not name.
_LOCAL_DATES = {14, 22, *range(27, 37), *range(50, 59)}
# So are names of months and days, in a format that asks for a language other than English.
_LOCAL_NAMES = re.compile(r"\[\$-(?!\w*09\]|en|F[48]00|x-sys)[\w-]+\].*(?:mmm|ddd|AM/PM)|aaa|上午/下午", re.IGNORECASE)
_LONGEST_FORMAT = 255


class Style(NamedTuple):
    number_format: str | None
    """None for a date or time whose look depends on the reader's computer."""
    is_struck: bool
    is_invisible: bool
    """Whether the text has the colour of its background."""
    counts_from_1904: bool


def style_of(book: Any, style_id: int) -> Style:
    ids = book._cell_styles[style_id]
    font, fill = book._fonts[ids.fontId], book._fills[ids.fillId]
    custom = ids.numFmtId - BUILTIN_FORMATS_MAX_SIZE
    code = book._number_formats[custom][:_LONGEST_FORMAT] if custom >= 0 else BUILTIN_FORMATS.get(ids.numFmtId, "")
    pattern = getattr(fill, "patternType", "gradient")
    background = _colour(fill.fgColor) if pattern == "solid" else None if pattern else "FFFFFF"
    return Style(
        None if ids.numFmtId in _LOCAL_DATES or _LOCAL_NAMES.search(code) else code or "General",
        bool(font.strike),
        font.color is not None and _colour(font.color) == background,
        book.epoch == CALENDAR_MAC_1904,
    )


def text_of(value: Any, style: Style) -> tuple[str, bool]:
    """What the cell shows, and whether something in it is struck out."""
    if not isinstance(value, CellRichText):
        return ("", True) if style.is_struck else (_formatted(value, style), False)
    runs = [(str(run), style.is_struck if isinstance(run, str) else bool(run.font.strike)) for run in value]
    text = ""
    for place, (run, is_struck) in enumerate(runs):
        if not is_struck:
            text += run.lstrip(" ") if place and runs[place - 1][1] and text.endswith(" ") else run
    return _formatted(text, style), any(is_struck for _, is_struck in runs)


def _formatted(value: Any, style: Style) -> str:
    code = style.number_format
    if isinstance(value, str):
        value = _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), value)
        if code in (None, "General", "@"):
            return str(value)
    elif code is None:
        is_number = isinstance(value, (int, float))
        code = "hh:mm" if is_number and value < 1 else "yyyy-mm-dd hh:mm" if is_number and value % 1 else "yyyy-mm-dd"
    elif code in ("General", "@") and type(value) in (int, float):
        return f"{value:.15g}"  # Excel would show a long phone number as 8.21E+11, which nobody means.
    # A dot in a date is no decimal point, as in "d. mmmm".
    if code and re.search("[dy]", re.sub(r'"[^"]*"|\[[^]]*\]|\\.', "", code), re.IGNORECASE):
        code = re.sub(r"(?<=[dmy])\.", '"."', code, flags=re.IGNORECASE)
    with suppress(ArithmeticError, ValueError, TypeError):
        return str(format_value(value, code, date1904=style.counts_from_1904))
    return str(value)


def _colour(colour: Any) -> object:
    if colour.type == "rgb":
        return colour.rgb[-6:].upper()
    return "FFFFFF" if (colour.type, colour.value, colour.tint) == ("theme", 0, 0) else (colour.value, colour.tint)
