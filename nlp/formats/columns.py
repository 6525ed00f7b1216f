"""Decides which of a table's columns to take: by their headings, or as the owner names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nlp import InputError
from nlp.faq.checks import listed
from nlp.formats.headings import ANSWER, CATEGORY, INTENT, PLAIN, QUESTION, VAGUE, Heading, read_heading, words_of
from nlp.language import language_named

NONE = "none"
"""In place of a column's name, to take no column for that role."""
HOW_TO_NAME = "name them with --question-column and --answer-column, or pick them in the dashboard"


@dataclass(frozen=True)
class Column:
    place: int
    heading: str
    meaning: Heading
    is_named: bool = False

    @property
    def role(self) -> str:
        return self.meaning.role

    @property
    def letter(self) -> str:
        return letter_of(self.place)

    @property
    def name(self) -> str:
        return self.heading or f"column {self.letter}"

    def without_heading(self) -> "Column":
        """For a table whose first row turns out to be no header."""
        return replace(self, heading="", meaning=Heading(self.role if self.is_named else ""))


@dataclass(frozen=True)
class ColumnChoice:
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Headings or letters, by role. A role without any is found by its usual headings."""
    has_header: bool = True

    @classmethod
    def of(cls, questions: Sequence[str], answers: Sequence[str], intent: str, *, has_header: bool) -> "ColumnChoice":
        names = {QUESTION: questions, ANSWER: answers, INTENT: [intent]}
        return cls({role: list(filter(None, given)) for role, given in names.items()}, has_header)

    def __bool__(self) -> bool:
        return any(self.names.values()) or not self.has_header


class ColumnsError(InputError):
    """Naming the columns would settle it."""

    def __init__(self, message: str, columns: Sequence[Column]) -> None:
        super().__init__(message)
        self.columns = columns


def letter_of(place: int) -> str:
    return (letter_of(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def columns_of(header: Sequence[str], choice: ColumnChoice) -> list[Column]:
    """A column for each cell, with no role where Myna does not use it. None at all if a named one is missing."""
    columns = [
        Column(place, cell.strip(), read_heading(cell) if cell else Heading()) for place, cell in enumerate(header)
    ]
    named: dict[int, Column] = {}
    for role, names in choice.names.items():
        for name in names:
            if column := _find(columns, name):
                named[column.place] = _as(column, role)
            elif name.lower() != NONE:
                return []
    settled = {role for role, names in choice.names.items() if names}
    settled |= {CATEGORY} if INTENT in settled else set()
    columns = [named.get(column.place) or (_unused(column) if column.role in settled else column) for column in columns]
    for role in {QUESTION, ANSWER, INTENT} - settled:
        kept = {column.place: column for column in _surest([column for column in columns if column.role == role])}
        columns = [kept.get(column.place) or _unused(column) if column.role == role else column for column in columns]
    return columns


def check_columns(columns: Sequence[Column], place: str) -> None:
    """Refuses a header that leaves open which answer is the one for members."""
    headings = [column.heading.lower() for column in columns]
    for column in columns:
        if column.role == INTENT and not column.is_named and headings.count(column.heading.lower()) > 1:
            raise InputError(f'{place} has two columns called "{column.heading}". Keep one.')
    if {"intent", "confidence", "label"} <= set(headings):
        raise InputError(
            f'{place} heads a log, whose "intent" column holds guesses. '
            'To use its labelled rows, keep only the columns "text" and "label".'
        )
    answers = [column for column in columns if column.role == ANSWER and not column.is_named]
    numbers = [column.meaning.number for column in answers]
    # "Question 1, Answer 1, Question 2, Answer 2" are pairs, and no variations of one answer.
    are_variations = numbers == list(range(1, len(answers) + 1)) and not any(
        column.role == QUESTION for column in (columns[answers[0].place : answers[-1].place] if answers else ())
    )
    if len({column.meaning.language for column in answers}) < len(answers) and not are_variations:
        names = listed(f"{column.letter}: {column.name}" for column in answers)
        raise ColumnsError(
            f"{place} has several columns that may hold the answer: {names}. "
            f"Keep only the right columns, or {HOW_TO_NAME}.",
            columns,
        )


def _find(columns: Sequence[Column], name: str) -> Column | None:
    """A letter with a colon, as in `B:`, is never taken for a heading."""
    by_letter = [column for column in columns if name.strip().upper().removesuffix(":") == column.letter]
    if by_letter and name.endswith(":"):
        return by_letter[0]
    exactly = [column for column in columns if column.heading == name.strip()]
    loosely = [column for column in columns if words_of(column.heading[:200]) == words_of(name) != []]
    return next(iter(exactly + loosely + by_letter), None)


def _as(column: Column, role: str) -> Column:
    meaning = column.meaning if column.role == role else Heading(role, language=language_named(column.heading))
    return replace(column, meaning=meaning, is_named=True)


def _unused(column: Column) -> Column:
    return replace(column, meaning=Heading())


def _surest(columns: list[Column]) -> list[Column]:
    """Of the columns that claim one role, those that no plainer one displaces."""
    if not columns:
        return []
    if columns[0].role != ANSWER:
        has_one = any(column.meaning.sureness < VAGUE and not column.meaning.is_list for column in columns)
        kept = [column for column in columns if column.meaning.sureness < VAGUE or not has_one]
        plain = any(column.meaning.sureness == PLAIN and not column.meaning.is_list for column in kept)
        return [column for column in kept if column.meaning.sureness == PLAIN or not plain]

    def rank(column: Column) -> tuple[int, bool]:
        return column.meaning.sureness, column.meaning.number > 0

    best = min(map(rank, columns))
    kept = [
        column
        for column in columns
        if rank(column) == best or column.meaning.is_newer or (column.meaning.language and rank(column)[0] < VAGUE)
    ]
    # Side by side, "Answer" and "답변" are one answer in two languages.
    unmarked = [column.meaning.written_in for column in kept if not column.meaning.language]
    if len(set(unmarked)) > 1 and all(unmarked):
        return [
            replace(
                column, meaning=column.meaning._replace(language=column.meaning.language or column.meaning.written_in)
            )
            for column in kept
        ]
    return kept
