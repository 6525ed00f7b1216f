"""The review queue, as moderators work through it."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.app import Myna
from bot.knowledge.snapshot import Knowledge
from bot.store import labels, questions, records
from bot.store.messages import Message
from bot.store.questions import Question
from bot.teaching import topics
from bot.teaching.upkeep import keep_up
from nlp.guess import Guess
from nlp.labelling.topics import vectors_of
from nlp.labelling.usefulness import gains, usefulness

SHOWN = 30
COMPARED = 2500
"""How many of the foremost questions the live model looks at again, to choose among them."""
REMEMBERED = 300
"""How many of the latest labels make questions like theirs less urgent."""
WAITED_FOR = 25
"""Up to this many questions are compared while the moderator waits."""


class Card(NamedTuple):
    message: Message
    asked: int
    guesses: Sequence[str]
    """The likeliest tags."""


def queue(app: Myna, person: str, limit: int = SHOWN) -> list[Card]:
    """The most useful questions first, without those that this person skipped or that another moderator holds."""
    rows, knowledge = _open_to(app, person, limit), app.knowledge
    guesses = knowledge.classifier.classify([row.text for row in rows]) if rows else []
    return [_card(knowledge, row, row.asked, guess) for row, guess in zip(rows, guesses, strict=True)]


def next_card(app: Myna, person: str) -> Card | None:
    """Holds the card for this person for a while, so that no other moderator is handed it."""
    for row in _open_to(app, person, SHOWN):
        with app.db.write() as connection:
            held = records.HELD_CARD.claim(connection, True, row.question, person=person, renew=True)
        if held:
            knowledge = app.knowledge
            return _card(knowledge, row, row.asked, knowledge.classifier.classify([row.text])[0])
    return None


def card_for(app: Myna, message: Message) -> Card:
    with app.db.read() as connection:
        asked = questions.times_asked(connection, message.question)
    knowledge = app.knowledge
    return _card(knowledge, message, asked, knowledge.classifier.classify([message.text])[0])


def skip(app: Myna, person: str, message: Message) -> None:
    with app.db.write() as connection:
        records.SKIPPED.put(connection, True, f"{person}:{message.question}", person=person)
        records.HELD_CARD.pop(connection, message.question)


def waiting(app: Myna) -> int:
    with app.db.read() as connection:
        return questions.count(connection)


def _open_to(app: Myna, person: str, limit: int) -> list[Question]:
    if count := waiting(app):
        keep_up(app, "review", lambda: _plan(app, count), quick=count <= WAITED_FOR)
    if count > topics.WAITED_FOR:  # Topics are a tap away, and will be ready.
        topics.prepare(app)
    with app.db.read() as connection:
        skipped = records.SKIPPED.holders(connection, f"{person}:")
        passed = {key.removeprefix(f"{person}:") for key, holder in skipped.items() if holder == person}
        passed |= {question for question, holder in records.HELD_CARD.holders(connection).items() if holder != person}
        rows = questions.worthiest(connection, limit + len(passed))
    return [row for row in rows if row.question not in passed][:limit]


def _plan(app: Myna, count: int) -> None:
    """Has the live model look at the foremost questions again, and stores what a label on each would be worth."""
    knowledge = app.knowledge
    with app.db.read() as connection:
        rows = questions.foremost(connection, COMPARED)
        labelled = [
            message.text for message in labels.recent(connection, min(count, REMEMBERED)) if not message.set_aside
        ]
    texts = [row.text for row in rows]
    needs = [row.asked * usefulness(guess) for row, guess in zip(rows, knowledge.understand(texts), strict=True)]
    vectors = vectors_of(knowledge.classifier, [*texts, *labelled], knowledge.index.examples)
    found = gains(needs, vectors[: len(rows)], vectors[len(rows) :])
    with app.db.write() as connection:
        questions.set_worths(connection, {row.question: gain for row, gain in zip(rows, found, strict=True)})


def _card(knowledge: Knowledge, message: Message, asked: int, guess: Guess) -> Card:
    tags = dict.fromkeys([message.label, message.picked, *(tag for tag, _ in guess.ranking)])
    return Card(message, asked, [tag for tag in tags if tag in knowledge.faq.intents][:3])
