"""From bytes to text and JSON, within limits."""

import json
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any

import chardet

from nlp import InputError

log = logging.getLogger(__name__)

Warn = Callable[[str], object]

MAX_BYTES = 50_000_000
MAX_DEPTH = 50

_NOT_ASCII = re.compile(r".{0,20}[^\x00-\x7f].{0,30}")
# Bytes of another encoding may pass for a character or two of UTF-8, but not for a word.
_A_WORD = re.compile(r"[a-z][^\x00-\x7f]|[^\x00-\x7f][a-z]|[^\x00-\x7f]{5}|[^\x00-\u07ff]{2}")
# Half an emoji or a NUL can be written as a JSON escape, but neither stored nor sent.
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\\u0000|\x00", re.IGNORECASE)


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def decode(data: bytes, name: str, warn: Warn = log.warning) -> str:
    """Warns of a file that was not Unicode, since its encoding is a guess."""
    check_size(len(data), name)
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        _check_one_encoding(data, name)
        raise InputError(f"{name} is not text that Myna can read. Save it as UTF-8.") from None
    if not encoding.lower().startswith("utf") and (sample := not text.isascii() and _NOT_ASCII.search(text)):
        _check_one_encoding(data, name)
        warn(
            f'{name} is not Unicode, and was read as {encoding}, as in "{sample[0].strip()}". '
            "If that looks wrong, save the file as UTF-8."
        )
    return text


def _check_one_encoding(data: bytes, name: str) -> None:
    """No one encoding reads a file that was pasted together from two."""
    text = data.decode(errors="replace")
    lines = list(enumerate(text.split("\n"), 1))
    other = next((number for number, line in lines if "\ufffd" in line), 0)
    if not other or "\0" in text:
        return
    mend = "Open it in an editor, and retype the characters that look wrong. Save it as UTF-8."
    if utf_8 := next((number for number, line in lines if "\ufffd" not in line and _A_WORD.search(line)), 0):
        raise InputError(f"{name} mixes two encodings: line {utf_8} is UTF-8, and line {other} is not. {mend}")
    if len(text) - len(text.encode("ascii", "ignore")) > 4 * text.count("\ufffd"):
        raise InputError(f"{name} is UTF-8, but line {other} is damaged or in another encoding. {mend}")


def tidy_text(text: str) -> str:
    """A pattern, response or cell as it is kept: with one kind of line end, and no space around it."""
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n").strip()


def tidy_tag(tag: str) -> str:
    return unicodedata.normalize("NFC", " ".join(tag.split()))


def load_json(data: bytes, name: str, warn: Warn = log.warning) -> Any:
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

    text = _ESCAPE.sub(r"\1", decode(data, name, warn))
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
