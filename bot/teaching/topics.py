"""Unanswered questions, grouped by meaning, and turning a group into an intent."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.app import Myna
from bot.errors import Refusal
from bot.knowledge.snapshot import Knowledge
from bot.store import questions, records
from bot.store.questions import Question
from bot.teaching import editing, labelling
from bot.teaching.upkeep import keep_up
from nlp.labelling.topics import group, vectors_of
from nlp.text import normalise

GROUPED = 1500
"""The most questions that are grouped: the most asked, then the newest."""

WAITED_FOR = 120
"""Up to this many questions are grouped while the moderator waits."""


class Topic(NamedTuple):
    id: int
    people: int
    questions: Sequence[Question]


def regroup(app: Myna, limit: int = GROUPED) -> None:
    knowledge = app.knowledge
    with app.db.read() as connection:
        missed = questions.misses(connection, limit)
    missed = _still_missed(knowledge, missed)
    texts = [row.text for row in missed]
    places = group(vectors_of(knowledge.classifier, texts, knowledge.index.examples)) if texts else []
    # A topic is numbered by its oldest question, so that its buttons outlast a regrouping.
    groups = {min(missed[place].id for place in members): [missed[place] for place in members] for members in places}
    with app.db.read() as connection:
        summaries = {
            number: (questions.people_asking(connection, [row.question for row in rows]), rows[0].id)
            for number, rows in groups.items()
        }
    with app.db.write() as connection:
        questions.set_topics(connection, {row.question: number for number, rows in groups.items() for row in rows})
        records.TOPIC_SUMMARIES.put(connection, summaries)


def prepare(app: Myna) -> None:
    """Regroups in the background, if that is due."""
    keep_up(app, "topics", lambda: regroup(app), quick=False)


def topics(app: Myna) -> list[Topic]:
    """Those that the most people asked about come first. A long queue is regrouped in the background."""
    with app.db.read() as connection:
        short = len(questions.misses(connection, WAITED_FOR + 1)) <= WAITED_FOR
        never_grouped = records.TOPIC_SUMMARIES.get(connection) is None
    if never_grouped and not short:
        regroup(app, WAITED_FOR)
    keep_up(app, "topics", lambda: regroup(app), quick=short)
    return _stored(app)


def topic(app: Myna, topic_id: int) -> Topic:
    for found in _stored(app):
        if found.id == topic_id or any(row.id == topic_id for row in found.questions):
            return found
    raise Refusal("topics.gone")


def make_intent(
    app: Myna, ids: Sequence[int], patterns: Sequence[str], responses: Sequence[str], author: str, tag: str = ""
) -> tuple[str, int]:
    """A new intent in the moderator's words. The members' messages become its labels, and so keep their origin."""
    check_patterns(app, ids, patterns)
    tag, change = editing.create(app, patterns, responses, author, tag)
    if ids:
        labelling.label_all(app, ids, tag, author)
    return tag, change


def check_patterns(app: Myna, ids: Sequence[int], patterns: Sequence[str]) -> None:
    for pattern in patterns:
        if tag := app.knowledge.index.tag_of_pattern(normalise(pattern), ""):
            raise Refusal("teach.taken", text=pattern, tag=tag)
    for message in [labelling.logged(app, message_id) for message_id in ids]:
        for pattern in patterns:
            labelling.check_own_words(app, message, pattern)


def _still_missed(knowledge: Knowledge, rows: Sequence[Question]) -> list[Question]:
    """Without those that the bot has since learned to answer."""
    version = knowledge.model and knowledge.model.version
    older = [row.text for row in rows if row.model_version != version and row.helped is not False]
    learned = {
        text for text, guess in zip(older, knowledge.understand(older), strict=True) if guess.decision == "answer"
    }
    return [row for row in rows if row.text not in learned and not knowledge.known(row.text)]


def _stored(app: Myna) -> list[Topic]:
    groups: dict[int, list[Question]] = {}
    with app.db.read() as connection:
        summaries = records.TOPIC_SUMMARIES.get(connection) or {}
        for row in questions.in_topics(connection):
            groups.setdefault(row.topic, []).append(row)

    def described(number: int, rows: Sequence[Question]) -> Topic:
        # Counting people reads every message of a topic, so the count is as old as the grouping.
        people, central = summaries.get(number, (len(rows), 0))
        asked = sum(row.asked for row in rows)
        return Topic(number, min(people, asked), sorted(rows, key=lambda row: (row.id != central, -row.asked)))

    found = [described(number, rows) for number, rows in groups.items() if rows[1:]]
    return sorted(found, key=lambda topic: (-topic.people, -len(topic.questions), topic.id))
