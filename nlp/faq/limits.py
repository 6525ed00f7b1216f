"""Reads `only_in` and `until`, which keep an intent to some places and to a time.

A value that cannot be read is kept as it was written. It turns its intent off until someone mends it.
"""

import json
import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import Any

_ID = re.compile(r"-?[0-9]{1,20}")
_NAMED_PLACE = re.compile(
    r"<#(?P<mention>\d+)>|https://\S+/channels/(?:\d+/)?(?P<link>\d+)/?|(?:telegram:|discord:|')?(?P<id>-?\d+)",
    re.IGNORECASE,
)
_MINUS_SIGNS = str.maketrans("−–—", "---")
_EXACT_AS_A_FLOAT = 2**53

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_TIME_OF_DAY = re.compile(r"[t ]\d{1,2}:\d\d[\d:.]*(?:z|[+-][\d:]+| ?[ap]m)?$")
_DATE_PARTS = re.compile(r"(\d+|[a-z]+)(?:(?<=\d)(?:st|nd|rd|th)\b)?")
_NOT_OF_A_DATE = re.compile(r"[^\da-z ,./년월일年月日号-]")


def read_places(value: Any) -> tuple[str, ...]:
    """From an id, a list of ids, or a text that lists them."""
    items = value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(place for item in items for place in _places_in(item))) if value != "" else ()


def read_last_day(value: Any) -> str:
    """As in `2027-03-31`, from any spelling that can mean only one day."""
    written = _as_written(value) if value != [] else ""
    return day.isoformat() if (day := last_day(written)) else written


def unreadable_places(places: tuple[str, ...]) -> list[str]:
    return [place for place in places if not _ID.fullmatch(place)]


@lru_cache(maxsize=4096)
def last_day(written: str) -> date | None:
    text = _TIME_OF_DAY.sub("", unicodedata.normalize("NFKC", written[:60]).lower().translate(_MINUS_SIGNS))
    parts = _DATE_PARTS.findall(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    if len(parts) != 3 or _NOT_OF_A_DATE.search(text):
        return None
    first, second, third = parts
    orders = [(first, second, third)] if _is_year(first) else [(third, first, second), (third, second, first)]
    days = {day for order in orders if (day := _day(*order))}
    return days.pop() if len(days) == 1 else None


def _is_year(part: str) -> bool:
    return len(part) == 4 and part.isdecimal()


def _day(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), _MONTH_NUMBERS.get(month) or int(month), int(day)) if _is_year(year) else None
    except (ValueError, OverflowError):
        return None


def _places_in(item: Any) -> list[str]:
    written = _as_written(item) or '""'
    pieces = filter(None, map(str.strip, re.split("[,;、，；]", written)))
    return [place for piece in pieces for place in _ids_in(piece) or [piece]] or [written]


def _ids_in(text: str) -> list[str]:
    """Empty unless every word is one."""
    words = unicodedata.normalize("NFKC", text).translate(_MINUS_SIGNS).split()
    named = [match for word in words if (match := _NAMED_PLACE.fullmatch(word))]
    return [match["mention"] or match["link"] or match["id"] for match in named] if len(named) == len(words) else []


def _as_written(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_AS_A_FLOAT:
        value = int(value)
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
