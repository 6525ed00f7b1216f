"""Reading the log a page at a time, and other questions that only a person browsing asks."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func, select

from bot.store import messages
from bot.store.documents import QUOTE
from bot.store.messages import Message
from bot.store.models import TrainingExample, examples_of
from bot.store.tables import labels, training_examples
from bot.store.tables import messages as log

Kind = Literal["", "unanswered", "wrong", "labelled", "unlabelled"]

STRETCH = 20_000
"""Ids that are searched between two looks at the clock."""
PATIENCE = 0.22
"""Seconds after which a search returns what it has, and where to go on."""


class Page(NamedTuple):
    messages: Sequence[Message]
    """Newest first."""
    before: int
    """Where the next page starts, or 0 at the end of the log."""


@dataclass(frozen=True)
class Filters:
    search: str = ""
    platform: str = ""
    kind: Kind = ""
    tags: Collection[str] = ()
    people: Collection[str] = ()
    since: float | None = None
    until: float | None = None


def page(connection: Connection, size: int, filters: Filters, before: int = 0) -> Page:
    """Messages that have every word of the search. A page may be short, or empty, and not be the last.

    The log has no index of its words: one would slow every reply, and keep words that /forget must erase.
    """
    conditions = _conditions(connection, filters)
    first, last = (connection.scalar(select(end(log.c.id))) or 0 for end in (func.min, func.max))
    before, deadline = min(before or last + 1, last + 1), time.monotonic() + PATIENCE
    found: list[Message] = []
    while before > first:
        stretch = log.c.id.between(before - STRETCH, before - 1)
        found += messages.latest(connection, size + 1 - len(found), stretch, *conditions)
        if len(found) > size:
            return Page(found[:size], found[size - 1].id)
        before -= STRETCH
        if time.monotonic() > deadline:
            break
    return Page(found, before if before > first else 0)


def _conditions(connection: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    """Columns are wrapped in expressions, so that the database goes by id and not through their indexes."""
    kind, answered = filters.kind, func.coalesce(log.c.answered, log.c.decision == "answer")
    guessed = case((log.c.decision.not_in(("unknown", QUOTE)), log.c.intent))
    wanted = (
        (filters.platform, log.c.platform.concat("") == filters.platform),
        (filters.tags, func.coalesce(labels.c.tag, log.c.picked, guessed).in_(filters.tags)),
        (filters.people, log.c.person.concat("").in_(filters.people)),
        (filters.since is not None, log.c.time + 0 >= (filters.since or 0)),
        (filters.until is not None, log.c.time + 0 < (filters.until or 0)),
        (kind == "unanswered", ~answered),
        (kind == "wrong", ~log.c.helped),
        (kind == "labelled", labels.c.tag.is_not(None)),
    )
    searched = messages.matching(connection, search=filters.search, unlabelled=kind == "unlabelled")
    return searched + [condition for given, condition in wanted if given]


def examples_under(connection: Connection, version: int, tags: Collection[str]) -> dict[str, list[TrainingExample]]:
    found: dict[str, list[TrainingExample]] = {}
    for example in examples_of(connection, version, training_examples.c.tag.in_(tags)):
        found.setdefault(example.tag, []).append(example)
    return found
