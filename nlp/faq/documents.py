"""From bytes to text and JSON, within limits."""

import io
import json
import re
import unicodedata
from collections import Counter
from typing import Any

import chardet

from nlp.errors import InputError

MAX_BYTES = 50_000_000
MAX_DEPTH = 50

# What editors and spreadsheets save in: Unicode, or Windows' code page for a language.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp949", "gb18030", "big5", "cp932", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254"),
)
# Half an emoji or a NUL can be written as a JSON escape, but neither stored nor sent.
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\\u0000|\x00", re.IGNORECASE)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def decode(data: bytes, name: str) -> str:
    check_size(len(data), name)
    # Plain English lines read the same in every code page, yet would outvote a few Korean ones. UTF-16 has NULs.
    telling = data if b"\0" in data else b"".join(line for line in io.BytesIO(data) if not line.isascii())
    found = chardet.detect(telling, include_encodings=_ENCODINGS, no_match_encoding="utf-8", max_bytes=MAX_BYTES)
    try:
        return data.decode(found["encoding"] or "utf-8").removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name} is not text that Myna can read. Save it as UTF-8.") from None


def tidy_text(text: str) -> str:
    """A pattern, response or cell as it is kept: with one kind of line end, and no space around it."""
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n").strip()


def tidy_tag(tag: str) -> str:
    return unicodedata.normalize("NFC", " ".join(tag.split()))


def load_json(data: bytes, name: str) -> Any:
    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            lists = [value for other, value in pairs if other == key]
            if not all(isinstance(value, list) or value == lists[0] for value in lists):
                shown = " and ".join(json.dumps(value, ensure_ascii=False)[:40] for value in lists[:2])
                raise InputError(f'{name}: "{key}" stands twice between one pair of braces, as {shown}. Keep one.')
            if isinstance(lists[0], list):
                found[key] = [item for value in lists for item in value]
        return found

    text = _ESCAPE.sub(r"\1", decode(data, name))
    if not text.strip():
        raise InputError(f"{name} is empty.")
    try:
        document = json.loads(text, strict=False, object_pairs_hook=as_object)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}, column {error.colno}: {_cause(error)}") from None
    except RecursionError:
        raise too_deep(name) from None
    except ValueError:
        raise InputError(f"{name} holds a number with thousands of digits. Put it in quotes.") from None
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, (dict, list))]
        level = [item for nest in nests for item in nest]
    if level:
        raise too_deep(name)
    return document


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels.")


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    if not rest:
        cause = "the file ends too early; a closing bracket or quote is missing"
    elif "trailing comma" in error.msg or (before.endswith(",") and rest[0] in "]}"):
        cause = "remove the comma before the closing bracket"
    elif rest[0] in "'‘’“”":
        cause = 'texts need straight double quotes (")'
    elif rest.startswith(("//", "/*", "#")):
        cause = "comments are not allowed"
    elif rest.startswith("```"):
        cause = "remove the lines with ``` around it"
    elif "',' delimiter" in error.msg:
        cause = 'a comma or bracket is missing, or a quote inside a text needs a backslash (\\")'
    elif "escape" in error.msg:
        cause = "a backslash inside a text must be doubled (\\\\)"
    else:
        cause = error.msg.removesuffix(" at").lower()
    return f"not valid JSON: {cause}."
