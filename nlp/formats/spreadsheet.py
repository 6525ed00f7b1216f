"""An FAQ as a table: a row for each question, with its intent, its answer or both."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, zip_longest
from typing import Any

from nlp import InputError
from nlp.faq.decoding import load_json
from nlp.faq.intents import Faq
from nlp.faq.reading import ANY_LANGUAGE_KEY
from nlp.faq.writing import faq_as_json
from nlp.formats.builder import FaqBuilder, tag_for
from nlp.formats.columns import Column, ColumnChoice, letter_of
from nlp.formats.entries import Entry, entries_of, row_name, tag_column
from nlp.formats.headings import ANSWER, CATEGORY, INTENT, LANGUAGE, ONLY_IN, QUESTION, SETTINGS, UNTIL
from nlp.formats.tables import Table, read_tables

HEADER = (INTENT, QUESTION, ANSWER, LANGUAGE, SETTINGS)

_SETTINGS_PER_CELL = 15_000
_TELLING_BYTES = 25
"""A shorter answer, such as "Yes.", may well stand beside unrelated questions. In UTF-8, to suit every script."""


@dataclass(frozen=True)
class Layout:
    """How one table was read."""

    sheet: str
    columns: list[Column]
    taken: list[tuple[str, Column, str]]
    """Each column that is used, after its role and before its cell in a sample row."""


@dataclass(frozen=True)
class SheetOptions:
    columns: ColumnChoice = field(default_factory=ColumnChoice)
    show: Callable[[Layout], object] = lambda _: None


def read_spreadsheet(data: bytes, name: str, options: SheetOptions) -> Faq:
    tables, warnings = read_tables(data, name, _is_faq, "intent,question,answer", options.columns)
    builder = FaqBuilder(warnings=warnings)
    names = _Names(builder)
    for table in tables:
        tags = tag_column(builder, table)
        entries = entries_of(builder, table, tags)
        _add_entries(builder, table, entries, tags, names)
        _add_settings(builder, table, tags)
        if entries:
            options.show(_layout(builder, table, tags, entries))
    return builder.finish(name)


def as_rows(faq: Faq) -> Iterator[tuple[str, ...]]:
    """What has no column of its own, such as slots and entities, stands as JSON under `myna_settings`."""
    limits = (ONLY_IN, UNTIL) if any(intent.limited for intent in faq.intents.values()) else ()
    yield HEADER + limits
    document = faq_as_json(faq)
    for intent, entry in zip(faq.intents.values(), document.pop("intents"), strict=True):
        answers = [(text, language) for language, texts in intent.responses.items() for text in texts]
        settings = _as_cells({key: entry[key] for key in entry if key not in ("tag", "patterns", "responses", *limits)})
        cells: tuple[str, ...] = (", ".join(intent.only_in), intent.until) if limits else ()
        for question, answer, setting in zip_longest(intent.patterns or [""], answers, settings, fillvalue=""):
            yield intent.tag, question, *(answer or ("", "")), setting, *cells
            cells = ("",) * len(limits)
    for setting in _as_cells(document):
        yield "", "", "", "", setting, *("",) * len(limits)


def _as_cells(settings: dict[str, Any]) -> list[str]:
    text = json.dumps(settings, ensure_ascii=False, separators=(",", ":")) if settings else ""
    if len(text) > _SETTINGS_PER_CELL:
        text = re.sub(r"\s", lambda space: f"\\u{ord(space[0]):04x}", text)  # a cell's ends are trimmed when it is read
    return [text[start : start + _SETTINGS_PER_CELL] for start in range(0, len(text), _SETTINGS_PER_CELL)]


def _is_faq(roles: set[str]) -> bool:
    return {INTENT, ANSWER} <= roles or (QUESTION in roles and not roles.isdisjoint((INTENT, CATEGORY, ANSWER)))


@dataclass
class _Names:
    """Tags for the entries that have none."""

    builder: FaqBuilder
    _by_answer: dict[str, str] = field(default_factory=dict)
    _numbers: dict[str, Iterator[int]] = field(default_factory=dict)

    def tag_of(self, entry: Entry) -> str:
        tag = tag_for(entry.questions[0])
        if not entry.answers:
            return tag
        language, answer = entry.answers[0][0] or ANY_LANGUAGE_KEY, "\n".join(entry.answers[0][1])
        key = repr((entry.answers, entry.limits))
        if (first := self._by_answer.get(key, tag)) != tag:
            self.builder.note("Questions with the same answer became one intent", first)
            return first
        if self.builder.intents.get(tag, {}).get("responses", {}).get(language, [answer]) != [answer]:
            tag = f"{tag} ({next(self._numbers.setdefault(tag, count(2)))})"
        if len(answer.encode(errors="replace")) >= _TELLING_BYTES:
            self._by_answer[key] = tag
        return tag


def _add_entries(builder: FaqBuilder, table: Table, entries: list[Entry], tags: Column | None, names: _Names) -> None:
    named = [entry.tag for entry in entries if entry.tag]
    # In such a sheet, an intent's name heads its rows. In any other, a blank is a row that nobody has labelled.
    names_stand_once = bool(named) and len(named) == len(set(named))
    is_export, above = bool(table.having(SETTINGS)), ""
    for entry in entries:
        tag, above = entry.tag, above if entry.follows else ""
        if not entry.questions and not entry.answers and not is_export:
            above = tag
            continue
        if not tag and above and names_stand_once and not (entry.questions and entry.answers):
            tag = above
        elif not tag and entry.questions and (entry.answers or not tags):
            tag = names.tag_of(entry)
            if tags:
                builder.note("Rows without an intent became intents of their own", tag)
        elif not tag:
            what = "Rows without an intent" if tags else "Answers with no question"
            builder.note(f"{what} are left out", row_name(table, entry.number))
            continue
        # A question under one that has an answer but no intent is more likely unanswered than a rewording.
        above = tag if entry.tag or tag == above else ""
        intent = builder.intent(tag)
        intent["patterns"] += entry.questions
        for language, lines in entry.answers:
            intent["responses"].setdefault(language or ANY_LANGUAGE_KEY, []).append("\n".join(lines))
        for language, title in entry.titles.items():
            intent.setdefault("title", {}).setdefault(language or ANY_LANGUAGE_KEY, title)
        for key, cell in entry.limits.items():
            # Rows that disagree make a value that cannot be read, so the intent is off and its owner is told.
            intent[key] = cell if intent.get(key, cell) == cell else f"{intent[key]} or {cell}"


def _layout(builder: FaqBuilder, table: Table, tags: Column | None, entries: list[Entry]) -> Layout:
    used = [column for column in table.columns if column.role not in ("", INTENT, CATEGORY) or column == tags]
    filled = {place for _, cells in table.rows for place, cell in enumerate(cells) if cell}
    for place in sorted(filled - {column.place for column in used}):
        is_headed = place < len(table.columns)
        builder.note("Columns left out", table.columns[place].name if is_headed else f"column {letter_of(place)}")
    sample = next((entry for entry in entries if entry.questions and entry.answers), entries[0])
    cells = next(cells for number, cells in table.rows if number == sample.number)
    taken = [(INTENT if column == tags else column.role, column, cells[column.place]) for column in used]
    return Layout(table.sheet.title, table.columns, [part for part in taken if part[0] != SETTINGS])


def _add_settings(builder: FaqBuilder, table: Table, tags: Column | None) -> None:
    cells_by_tag: dict[str, list[str]] = {}
    for column in table.having(SETTINGS)[:1]:
        for _, row in table.rows:
            tag = row[tags.place] if tags else ""
            if row[column.place] and (not tag or tag in builder.intents):
                cells_by_tag.setdefault(tag, []).append(row[column.place])
    for tag, cells in cells_by_tag.items():
        place = f'The {SETTINGS} cell of "{tag}"' if tag else f"The {SETTINGS} cell without an intent"
        # Copying a row to add a question copies its settings too.
        copies = len(cells[0]) < _SETTINGS_PER_CELL and len(set(cells)) == 1
        settings = load_json("".join(cells[:1] if copies else cells).encode(), place)
        if not isinstance(settings, dict):
            raise InputError(f"{place} should be empty, or as the export wrote it.")
        entry = builder.intent(tag) if tag else builder.top
        entry |= settings | entry
