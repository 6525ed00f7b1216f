"""Unanswered questions, grouped by meaning, and turning a group into an intent."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.app import Myna
from bot.errors import Refusal
from bot.store import memory, questions
from bot.store.questions import Question
from bot.teaching import editing, labelling

GROUPED = 1500
"""The most questions that are grouped: the most asked, then the newest."""

FRESH_FOR = 15 * 60
WAITED_FOR = 300
"""Up to this many questions are grouped while the moderator waits."""


class Topic(NamedTuple):
    id: int
    people: int
    questions: Sequence[Question]


def regroup(app: Myna) -> None:
    from nlp.topics import group  # scikit-learn is slow to import.

    knowledge = app.knowledge
    with app.db.read() as connection:
        missed = [row for row in questions.misses(connection, GROUPED) if not knowledge.known(row.text)]
    groups = group(knowledge.classifier.embed([row.text for row in missed])) if missed else []
    # A topic is numbered by its oldest question, so that its buttons outlast a regrouping.
    numbers = {
        missed[place].question: min(missed[other].id for other in places) for places in groups for place in places
    }
    with app.db.write() as connection:
        questions.set_topics(connection, numbers)


def topics(app: Myna) -> list[Topic]:
    """Those that the most people asked about come first. A long queue is regrouped in the background."""
    with app.db.write() as connection:
        short = len(questions.misses(connection, WAITED_FOR + 1)) <= WAITED_FOR
        stale = not short and memory.claim(connection, "topics", seconds=FRESH_FOR)
    if short:
        regroup(app)
    elif stale:
        app.platforms.in_background(lambda: regroup(app))
    return _stored(app)


def topic(app: Myna, topic_id: int) -> Topic:
    for found in _stored(app):
        if found.id == topic_id:
            return found
    raise Refusal("topics.gone")


def make_intent(
    app: Myna, ids: Sequence[int], patterns: Sequence[str], responses: Sequence[str], author: str
) -> tuple[str, int]:
    """A new intent in the moderator's words. The members' messages become its labels, and so keep their origin."""
    check_patterns(app, ids, patterns)
    tag, change = editing.create(app, patterns, responses, author)
    if ids:
        labelling.label_all(app, ids, tag, author)
    return tag, change


def check_patterns(app: Myna, ids: Sequence[int], patterns: Sequence[str]) -> None:
    for message in [labelling.logged(app, message_id) for message_id in ids]:
        for pattern in patterns:
            labelling.check_own_words(app, message, pattern)


def _stored(app: Myna) -> list[Topic]:
    groups: dict[int, list[Question]] = {}
    with app.db.read() as connection:
        for row in questions.in_topics(connection):
            groups.setdefault(row.topic, []).append(row)
        found = [
            Topic(number, questions.people_asking(connection, [row.question for row in rows]), rows)
            for number, rows in groups.items()
            if rows[1:]
        ]
    return sorted(found, key=lambda topic: (-topic.people, -len(topic.questions), topic.id))
