"""Finds the `text,intent` rows in what an assistant wrote, among its prose, code fences, lists and tables.

Assistants seldom quote as CSV asks, and both a text and a tag may hold commas. So a line is a row if it ends in
something that names an intent, and its quoting is looked at only afterwards.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nlp.drafting.request import label_of
from nlp.faq.intents import OFF_TOPIC, Example, Faq
from nlp.text import normalise

LONGEST_DRAFT = 2000
_MOST_LINES = 20
"""Of one quoted text."""

_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
_JOINED_ROWS = re.compile(r'((?:["”]|\btext), ?[\w.-]+) +(?=["“`])')
_BULLET = re.compile(r"^(?:>\s*)*(?:(?:[-*•]|\d{1,4}[.)])\s+)?")
_SEPARATOR = re.compile(r"[,，;\t|]")
_TEXT_COLUMNS, _TAG_COLUMNS = {"text", "message", "wording"}, {"intent", "tag", "label"}
_QUOTED_FIELD = re.compile(r'"(?:[^"]|"")*"\s*[,;\t]')
_QUOTES = {'"': '"”', "“": '”"“', "”": "”", "„": "“”", "«": "»", "「": "」", "'": "'", "‘": "’", "`": "`"}
_OFF_TOPIC_NAMES = OFF_TOPIC, "off topic", "near miss", "out of scope"
_UNKNOWN = re.compile(
    r"""(?:[,;\t|]\s*["“](?P<quoted>(?:[^"]|"")+)["”]|(?:[\t|]|["”]\s*[,;])\s*(?P<cell>[^\t|"”]+)
    |(?:(?<!\d),|,(?!\d{3}))(?P<tight>[^\s,][^,]*)|[,;]\s*(?P<word>[\w-]+))$""",
    re.VERBOSE,
)


class Parsed(NamedTuple):
    rows: list[Example]
    unknown: list[str]
    """What stood in place of a tag in the rows that name no intent, once for each row."""


class _Names:
    """Everything that a reply may call an intent: its label, its tag, or else its title or first pattern."""

    def __init__(self, faq: Faq) -> None:
        self._exact = {name: tag for tag in faq.intents for name in (label_of(tag), tag)}
        titles = {
            (title, tag) for tag, one in faq.intents.items() for title in (*one.title.values(), *one.patterns[:1])
        }
        self._loose = dict.fromkeys(_OFF_TOPIC_NAMES, OFF_TOPIC)
        for names in (titles, self._exact.items()):
            tags: dict[str, set[str]] = defaultdict(set)
            for name, tag in names:
                tags[normalise(name)].add(tag)
            self._loose |= {key: min(found) for key, found in tags.items() if key and len(found) == 1}
        self.longest = 20 + max(map(len, [*self._exact, *self._loose]))

    def find(self, field: str) -> str | None:
        if len(field := field.strip()) > self.longest:
            return None
        bare = _unquoted(field)
        return self._exact.get(field) or self._exact.get(bare) or self._loose.get(normalise(bare.replace("\\|", "|")))


class _Row(NamedTuple):
    text: str
    tag: str
    known: bool
    like_prose: bool
    """As in "Tell me if you want more, thanks"."""


def read_reply(reply: str, faq: Faq) -> Parsed:
    names = _Names(faq)
    # A slash command's argument has spaces for its line ends.
    reply = _THINKING.sub("", reply if "\n" in reply.strip() else _JOINED_ROWS.sub(r"\1\n", reply))
    found = list(_rows(reply.splitlines(), names))
    blocks = [[row for row in block if row] for is_row, block in groupby(found, bool) if is_row]
    # A sentence that stands alone and happens to end like a row is prose, where the rows are written in another way.
    strict = any(not row.like_prose for block in blocks for row in block)
    rows = [
        row
        for block in blocks
        if not all(row.like_prose and (not row.known or (strict and not block[1:])) for row in block)
        for row in block
    ]
    return Parsed(
        [Example(row.text, row.tag) for row in rows if row.known and normalise(row.text)],
        [row.tag for row in rows if not row.known],
    )


def _rows(lines: Sequence[str], names: _Names) -> Iterator[_Row | None]:
    """None for a line that is no row."""
    columns: list[str] = []
    place = 0
    while place < len(lines):
        line, taken = _record(lines[place : place + _MOST_LINES])
        place += taken
        if len(line) > LONGEST_DRAFT + names.longest or line.endswith((":", "：")) or not re.search(r"\w", line):
            yield None
        elif len(cells := [normalise(cell) for cell in _SEPARATOR.split(line)]) <= 5 and _is_header(cells):
            columns = cells
            yield None
        else:
            yield _row(_text_then_tag(line, columns, names), names)


def _is_header(cells: Sequence[str]) -> bool:
    return not _TEXT_COLUMNS.isdisjoint(cells) and not _TAG_COLUMNS.isdisjoint(cells)


def _record(lines: Sequence[str]) -> tuple[str, int]:
    """The first line without its list's or table's marks, or as many as a quoted text spans, and how many that is."""
    line = _BULLET.sub("", lines[0].lstrip())
    if line.startswith('"') and line.count('"') % 2:
        field = _QUOTED_FIELD.match(joined := "\n".join([line, *lines[1:]]))
        if field and (count := field[0].count("\n") + 1) > 1:
            return "\n".join(joined.split("\n")[:count]), count
    line = line.rstrip()
    if line.count("`") == 2 and line[0] == line[-1] == "`":
        line = line[1:-1]
    return line.removeprefix("|").rstrip("|,;\t ").strip(), 1


def _text_then_tag(line: str, columns: Sequence[str], names: _Names) -> str:
    """The line as it would be under the header that was asked for."""
    if not columns or (len(columns) == 2 and columns[0] in _TEXT_COLUMNS):
        return line
    if len(columns) == 2:
        cuts = [match.start() for match in _SEPARATOR.finditer(line[: names.longest])]
        cut = next((cut for cut in reversed(cuts) if names.find(line[:cut])), cuts[0] if cuts else 0)
        return f"{line[cut + 1 :]},{line[:cut].strip()}" if cut else line
    for separator in "|\t;,":
        if len(cells := next(csv.reader([line.replace("\n", " ")], delimiter=separator))) == len(columns):
            text, tag = (
                next(cell for cell, name in zip(cells, columns, strict=True) if name in wanted)
                for wanted in (_TEXT_COLUMNS, _TAG_COLUMNS)
            )
            return f"{text}\t{tag}"
    return line


def _row(line: str, names: _Names) -> _Row | None:
    for separator in _SEPARATOR.finditer(line, max(1, len(line) - names.longest - 1)):
        text, field = line[: separator.start()].strip(), line[separator.end() :]
        # A text that ends in an emoticon or in marks normalises to nothing, and must not be taken for the tag's start.
        if not _SEPARATOR.search(re.split(r"\w", field, maxsplit=1)[0]) and (tag := names.find(field)):
            bare = _unquoted(text)
            loose = separator[0] == "，" or (separator[0] == "," and field.startswith(" "))
            return _Row(_plain(bare, separator[0]), tag, True, loose and bare == text)
    if (unknown := _UNKNOWN.search(line, max(1, len(line) - 200))) and unknown.lastgroup:
        return _Row("", unknown[unknown.lastgroup].strip(), False, unknown.lastgroup == "word")
    return None


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[-1] not in _QUOTES.get(text[0], ""):
        return text
    inner = text[1:-1].replace('\\"', '""') if '""' not in text[1:-1] else text[1:-1]
    return re.sub(r'([“”"])[“”"]', r"\1", inner).strip()


def _plain(text: str, separator: str) -> str:
    """A table's cell has its own escapes."""
    return text.replace("\\|", "|").replace("<br>", "\n") if separator == "|" else text
