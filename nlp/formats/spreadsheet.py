"""An FAQ as a table: a row for each question, with its intent, its answer or both."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from nlp.errors import InputError
from nlp.faq.documents import load_json
from nlp.faq.intents import Faq
from nlp.faq.reading import ANY_LANGUAGE_KEY, LANGUAGE_CODE
from nlp.faq.writing import faq_as_json
from nlp.formats.columns import ANSWER, CATEGORY, INTENT, LANGUAGE, QUESTION, SETTINGS, TITLE, Column
from nlp.formats.draft import Draft, tag_for
from nlp.formats.tables import Table, read_tables
from nlp.language import language_code, language_named

HEADER = (INTENT, QUESTION, ANSWER, LANGUAGE, SETTINGS)

_SETTINGS_PER_CELL = 15_000
_BETWEEN_QUESTIONS = re.compile(r"\n|\|")


def read_spreadsheet(data: bytes, name: str) -> Faq:
    tables, warnings = read_tables(data, name, _is_faq, "intent,question,answer")
    draft = Draft(warnings=warnings)
    tags_by_answer: dict[str, str] = {}
    for table in tables:
        _add_table(draft, table, tags_by_answer)
    return draft.finish(name)


def as_rows(faq: Faq) -> Iterator[tuple[str, ...]]:
    """What has no column of its own, such as slots and entities, stands as JSON in the last one."""
    yield HEADER
    document = faq_as_json(faq)
    for intent, entry in zip(faq.intents.values(), document.pop("intents"), strict=True):
        answers = [(text, language) for language, texts in intent.responses.items() for text in texts]
        settings = _as_cells({key: entry[key] for key in entry if key not in ("tag", "patterns", "responses")})
        for question, answer, setting in zip_longest(intent.patterns or [""], answers, settings, fillvalue=""):
            yield intent.tag, question, *(answer or ("", "")), setting
    for setting in _as_cells(document):
        yield "", "", "", "", setting


def _as_cells(settings: dict[str, Any]) -> list[str]:
    text = json.dumps(settings, ensure_ascii=False, separators=(",", ":")) if settings else ""
    if len(text) > _SETTINGS_PER_CELL:
        text = re.sub(r"\s", lambda space: f"\\u{ord(space[0]):04x}", text)  # a cell's ends are trimmed when it is read
    return [text[start : start + _SETTINGS_PER_CELL] for start in range(0, len(text), _SETTINGS_PER_CELL)]


def _is_faq(roles: set[str]) -> bool:
    return {INTENT, ANSWER} <= roles or (QUESTION in roles and not roles.isdisjoint((INTENT, CATEGORY, ANSWER)))


def _add_table(draft: Draft, table: Table, tags_by_answer: dict[str, str]) -> None:
    tag_column = _tag_column(table)
    tags = [cells[tag_column.place] if tag_column else "" for _, cells in table.rows]
    named = list(filter(None, tags))
    # In such a sheet, an intent's name heads its rows. In any other, a blank is a row that nobody has labelled.
    names_stand_once = len(named) == len(set(named))
    question_columns, answer_columns = table.having(QUESTION), table.having(ANSWER)
    titles, languages, settings_columns = (table.having(role) for role in (TITLE, LANGUAGE, SETTINGS))
    settings: dict[str, list[str]] = {}
    above = ""
    for tag, (number, cells) in zip(tags, table.rows, strict=True):
        questions = _questions(cells, question_columns)
        answers = [(column.language, cells[column.place]) for column in answer_columns if cells[column.place]]
        if settings_columns and (setting := cells[settings_columns[0].place]):
            settings.setdefault(tag, []).append(setting)
        if not questions and not answers and not (tag and settings_columns):
            above = tag or above
            continue
        if not tag and above and names_stand_once and not (questions and answers) and (named or not questions):
            tag = above
        elif not tag and questions and (answers or not tag_column):
            tag = tag_for(questions[0])
            tag = tags_by_answer.setdefault(answers[0][1], tag) if answers else tag
            if tag_column:
                draft.note("Rows without an intent became intents of their own", tag)
        elif not tag:
            draft.note("Rows without an intent are left out", f"{table.place} {number}".replace('"', ""))
            continue
        above = tag
        entry = draft.intent(tag)
        entry["patterns"] += questions
        language = _language(draft, cells[languages[0].place]) if languages else ""
        for own_language, answer in answers:
            entry["responses"].setdefault(own_language or language or ANY_LANGUAGE_KEY, []).append(answer)
        for column in titles:
            if title := cells[column.place]:
                entry.setdefault("title", {}).setdefault(column.language or language or ANY_LANGUAGE_KEY, title)
    _add_settings(draft, settings)
    _note_unused_columns(draft, table, tag_column)


def _note_unused_columns(draft: Draft, table: Table, tag_column: Column | None) -> None:
    used = {
        column.place for column in table.columns if column.role not in ("", INTENT, CATEGORY) or column == tag_column
    }
    headings = {column.place: column.heading for column in table.columns}
    filled = {place for _, cells in table.rows for place, cell in enumerate(cells) if cell}
    for place in sorted(filled - used):
        draft.note("Columns left out", headings.get(place, f"column {place + 1}"))


def _tag_column(table: Table) -> Column | None:
    """A category names the intent only if that cannot give one question the answer to another."""
    if intents := table.having(INTENT):
        return intents[0]
    answers = table.having(ANSWER)
    for category in table.having(CATEGORY):
        given = {(cells[category.place], cells[answers[0].place]) for _, cells in table.rows} if answers else set()
        answered = [name for name, answer in given if answer]
        if len(answered) == len(set(answered)):
            return category
    return None


def _questions(cells: list[str], columns: list[Column]) -> list[str]:
    questions: list[str] = []
    for column in columns:
        if cell := cells[column.place]:
            questions += filter(str.strip, _BETWEEN_QUESTIONS.split(cell)) if column.is_list else (cell,)
    return questions


def _language(draft: Draft, cell: str) -> str:
    if not cell or cell == ANY_LANGUAGE_KEY:
        return ""
    code = language_named(cell) or language_code(cell)
    if LANGUAGE_CODE.fullmatch(code):
        return code
    draft.note('Answers serve every language where theirs is not a code such as "en"', cell)
    return ""


def _add_settings(draft: Draft, cells_by_tag: dict[str, list[str]]) -> None:
    for tag, cells in cells_by_tag.items():
        place = f'The {SETTINGS} cell of "{tag}"' if tag else f"The {SETTINGS} cell without an intent"
        # Copying a row to add a question copies its settings too.
        copies = len(cells[0]) < _SETTINGS_PER_CELL and len(set(cells)) == 1
        settings = load_json("".join(cells[:1] if copies else cells).encode(), place)
        if not isinstance(settings, dict):
            raise InputError(f"{place} should be empty, or as the export wrote it.")
        entry = draft.intent(tag) if tag else draft.top
        entry |= settings | entry
