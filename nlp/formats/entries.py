"""Decides which rows of a sheet belong together, so that no question gets its neighbour's answer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nlp.faq.checks import listed
from nlp.faq.intents import is_small_talk
from nlp.faq.reading import ANY_LANGUAGE_KEY, LANGUAGE_CODE
from nlp.formats.builder import FaqBuilder
from nlp.formats.columns import NONE, Column
from nlp.formats.headings import (
    ANSWER,
    CATEGORY,
    INTENT,
    LANGUAGE,
    ONLY_IN,
    QUESTION,
    SETTINGS,
    STATUS,
    TITLE,
    UNTIL,
    is_no,
    is_unpublished,
)
from nlp.formats.tables import QUESTION_MARKS, Table
from nlp.language import language_code, language_named

_BETWEEN_QUESTIONS = re.compile(r"\n|\|")


@dataclass
class Entry:
    """A row, with the rows below it that go on with its answer or share it in a merged cell."""

    number: int
    tag: str
    questions: list[str]
    answers: list[tuple[str, list[str]]]
    """Each with its language, and a line for each row."""
    titles: dict[str, str] = field(default_factory=dict)
    follows: bool = True
    """Whether the entry before it is the one that stands above it in the sheet."""
    limits: dict[str, str] = field(default_factory=dict)
    """Its cells under `only_in` and `until`."""


def tag_column(builder: FaqBuilder, table: Table) -> Column | None:
    """The column that names intents, unless its names turn out to be categories over different answers."""
    for column in table.having(INTENT) or table.having(CATEGORY):
        if column.is_named or table.having(SETTINGS) or not table.having(ANSWER) or not table.having(QUESTION):
            return column
        answers = _answers_by_name(table, column)
        if column.role == CATEGORY:
            if all(len(set(texts)) == 1 for texts in answers.values()):
                return column
            continue
        counts = {key: len(set(texts) - {""}) for key, texts in answers.items() if not is_small_talk(key[0])}
        if not (mixed := [name for (name, _), count in counts.items() if count > 1]):
            return column
        is_one_to_one = all(count == len(answers[key]) for key, count in counts.items())
        doubt = f'Under "{column.name}", questions with different answers share a name: {listed(mixed)}.'
        if column.meaning.is_tag or (is_one_to_one and max(counts.values()) > 2):
            builder.warnings.append(
                f"{doubt} So it is taken for a category, and each question keeps the answer in its row. "
                f'If they are variations of one answer, import with --intent-column "{column.name}".'
            )
            return None
        builder.warnings.append(
            f"{doubt} They are taken for variations, and the bot gives any of them to any of those questions. "
            f"If each question has its own answer, import with --intent-column {NONE}."
        )
        return column
    return None


def entries_of(builder: FaqBuilder, table: Table, tags: Column | None) -> list[Entry]:
    questions, answers = table.having(QUESTION), table.having(ANSWER)
    titles, languages, statuses = table.having(TITLE), table.having(LANGUAGE), table.having(STATUS)
    limits = [*table.having(ONLY_IN), *table.having(UNTIL)]
    subjects = {column.place for column in (*questions, *filter(None, [tags]))}
    entries: list[Entry] = []
    follows, previous = False, 0
    for number, cells, is_interrupted in _rows(table, subjects):
        follows = follows and not is_interrupted
        own = _own_cells(table, number, cells, previous if follows else 0)
        language = _language(builder, cells[languages[0].place]) if languages else ""
        entry = Entry(
            number,
            cells[tags.place] if tags else "",
            _questions(own, questions),
            [(c.meaning.language or language, [own[c.place]]) for c in answers if own[c.place]],
            {c.meaning.language or language: cells[c.place] for c in reversed(titles) if cells[c.place]},
            follows,
            {column.role: cells[column.place] for column in limits if cells[column.place]},
        )
        shares_an_answer = any(cells[column.place] != own[column.place] for column in answers)
        has_own_tag = tags and own[tags.place]
        is_a_lone_answer = questions and entry.answers and not entry.questions and not has_own_tag
        withheld = table.sheet.withheld.get(number, set())
        previous, follows = number, False
        if any(is_unpublished(cells[column.place]) or is_no(cells[column.place]) for column in statuses):
            builder.note("Rows whose status says that they are not for members are left out", row_name(table, number))
        elif withheld & subjects and (not entry.questions or (tags and tags.place in withheld)):
            if entry.questions or entry.answers:
                builder.note("Rows whose question or intent is left out are left out too", row_name(table, number))
        elif not withheld and _is_a_heading(table, entry, cells, subjects, tags):
            builder.note("Rows with no answer are taken for headings, and left out", next(filter(None, cells)))
        elif shares_an_answer and not has_own_tag:
            entries[-1].questions += entry.questions
            _continue_answers(entries[-1], entry)
            follows = True
        elif is_a_lone_answer and number in table.after_a_gap:
            builder.note("Answers with no question are left out", row_name(table, number))
        elif is_a_lone_answer and entry.follows and (entries[-1].answers or not tags):
            if _continue_answers(entries[-1], entry):
                builder.note("Rows with only an answer go on with the answer above them", row_name(table, number))
            follows = True
        elif entry.tag or entry.questions or entry.answers:
            if shares_an_answer:
                entry.answers = [(c.meaning.language or language, [cells[c.place]]) for c in answers if cells[c.place]]
            entries.append(entry)
            follows = True
    return entries


def row_name(table: Table, number: int) -> str:
    return f"{table.place} {number}".replace('"', "")


def _rows(table: Table, subjects: set[int]) -> Iterator[tuple[int, list[str], bool]]:
    """Each row, and whether a question or intent that was left out stands between it and the row before."""
    breaks = sorted((row for row, places in table.sheet.withheld.items() if places & subjects), reverse=True)
    for number, cells in table.rows:
        is_interrupted = False
        while breaks and breaks[-1] < number:
            is_interrupted = bool(breaks.pop())
        yield number, cells, is_interrupted


def _own_cells(table: Table, number: int, cells: list[str], previous: int) -> list[str]:
    """Without those that are merged with the row before."""
    if not (merged := table.sheet.merged):
        return cells
    return ["" if merged.get((number, place), (number,))[0] <= previous else cell for place, cell in enumerate(cells)]


def _answers_by_name(table: Table, column: Column) -> dict[tuple[str, str], list[str]]:
    """The answer beside each question, by the name that it stands under and its language."""
    questions, answers, languages = table.having(QUESTION), table.having(ANSWER), table.having(LANGUAGE)
    found, name, asked = defaultdict(list), "", None
    for _, cells in table.rows:
        question = [cells[other.place] for other in questions]
        answer = next(filter(None, (cells[other.place] for other in answers)), "")
        name = cells[column.place] or (name if column.role == CATEGORY else "")
        if any(question) and (name, question) != asked and (name or column.role == CATEGORY):
            found[name, cells[languages[0].place] if languages else ""].append(answer)
        asked = (name, question)
    return found


def _is_a_heading(table: Table, entry: Entry, cells: list[str], subjects: set[int], tags: Column | None) -> bool:
    answers = {column.place for column in table.having(ANSWER)}
    filled = [place for place, cell in enumerate(cells) if cell]
    last = table.sheet.merged.get((entry.number, filled[0]), (0, filled[0]))[1]
    if len(filled) == 1 and sum(filled[0] <= place <= last for place in subjects | answers) > 1:
        return True
    if not answers or entry.tag or len(entry.questions) != 1 or any(cells[place] for place in answers):
        return False
    text = entry.questions[0]
    # Under an intent, a lone text is one more pattern, and those are often written without a question mark.
    return not text.endswith(QUESTION_MARKS) and (not tags or (len(text) > 3 and text.isupper()))


def _continue_answers(entry: Entry, row: Entry) -> bool:
    """Whether an answer got another line, as opposed to the entry getting its first in some language."""
    begun = dict(entry.answers)
    entry.limits = row.limits | entry.limits
    for language, lines in row.answers:
        if language in begun:
            begun[language] += lines
        else:
            entry.answers.append((language, lines))
    return any(language in begun for language, _ in row.answers)


def _questions(cells: list[str], columns: list[Column]) -> list[str]:
    questions: list[str] = []
    for column in columns:
        if cell := cells[column.place]:
            questions += filter(str.strip, _BETWEEN_QUESTIONS.split(cell)) if column.meaning.is_list else (cell,)
    return questions


def _language(builder: FaqBuilder, cell: str) -> str:
    if not cell or cell == ANY_LANGUAGE_KEY:
        return ""
    code = language_named(cell) or language_code(cell)
    if LANGUAGE_CODE.fullmatch(code):
        return code
    builder.note('Answers serve every language where theirs is not a code such as "en"', cell)
    return ""
