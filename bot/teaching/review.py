"""The review queue, as moderators work through it."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.app import Myna
from bot.knowledge.snapshot import Knowledge
from bot.store import memory, questions
from bot.store.messages import Message
from bot.store.questions import Question
from nlp.guess import Guess
from nlp.usefulness import order

CONSIDERED = 60
"""How many of the foremost questions the live model looks at again, to choose among them."""

HELD_FOR = 10 * 60
SKIPPED_FOR = 24 * 3600


class Card(NamedTuple):
    message: Message
    asked: int
    guesses: Sequence[str]
    """The likeliest tags."""


def queue(app: Myna, person: str, limit: int = CONSIDERED) -> list[Card]:
    """The most useful questions first, without those that this person skipped or that another moderator holds."""
    with app.db.read() as connection:
        passed = {key.rpartition(":")[2] for key in memory.under(connection, f"skip:{person}:")}
        passed |= {key.rpartition(":")[2] for key in memory.under(connection, "card:", other_than=person)}
        foremost = questions.foremost(connection, CONSIDERED + len(passed))
    waiting: list[Question] = [question for question in foremost if question.question not in passed]
    knowledge = app.knowledge
    guesses = knowledge.classifier.classify([question.text for question in waiting]) if waiting else []
    places = order(guesses, [question.priority for question in waiting])
    return [_card(knowledge, waiting[place], waiting[place].asked, guesses[place]) for place in places[:limit]]


def next_card(app: Myna, person: str) -> Card | None:
    """Holds the card for this person for a while, so that no other moderator is handed it."""
    for card in queue(app, person):
        with app.db.write() as connection:
            if memory.claim(connection, f"card:{card.message.question}", seconds=HELD_FOR, person=person, renew=True):
                return card
    return None


def card_for(app: Myna, message: Message) -> Card:
    with app.db.read() as connection:
        asked = questions.times_asked(connection, message.question)
    knowledge = app.knowledge
    return _card(knowledge, message, asked, knowledge.classifier.classify([message.text])[0])


def skip(app: Myna, person: str, message: Message) -> None:
    with app.db.write() as connection:
        memory.put(connection, f"skip:{person}:{message.question}", True, seconds=SKIPPED_FOR, person=person)
        memory.pop(connection, f"card:{message.question}")


def waiting(app: Myna) -> int:
    with app.db.read() as connection:
        return questions.count(connection)


def _card(knowledge: Knowledge, message: Message, asked: int, guess: Guess) -> Card:
    tags = dict.fromkeys([message.label, message.picked, *(tag for tag, _ in guess.ranking)])
    return Card(message, asked, [tag for tag in tags if tag in knowledge.faq.intents][:3])
