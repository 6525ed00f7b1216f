"""Giving a logged message its intent, and taking that back."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from bot.app import Myna
from bot.errors import Refusal
from bot.store import labels, messages, questions
from bot.store.messages import Message
from bot.store.models import TrainingExample
from bot.training.examples import may_train
from nlp.text import normalise


def logged(app: Myna, message_id: int) -> Message:
    with app.db.read() as connection:
        return _require(connection, message_id)


def label(app: Myna, message_id: int, tag: str, author: str, rewording: str | None = None) -> Message:
    """Returns the labelled message. Without a new rewording, the old one stays."""
    return label_all(app, [message_id], tag, author, rewording)[0]


def label_all(app: Myna, ids: Sequence[int], tag: str, author: str, rewording: str | None = None) -> list[Message]:
    tag = app.knowledge.index.require_tag(tag)
    with app.changing() as connection:
        for message in [_require(connection, message_id) for message_id in ids]:
            if rewording is not None:
                check_own_words(app, message, rewording)
            words = rewording.strip() if rewording else message.rewording
            # The label that was set aside may be on another message with the same question.
            doubted = labels.set_aside_on(connection, message.question)
            for other in doubted:
                labels.put(connection, other.id, tag, other.rewording, author, confirmed=True)
            confirmed = bool(doubted or (message.confirmed and message.label == tag))
            labels.put(connection, message.id, tag, words, author, confirmed=confirmed)
            questions.close(connection, message.question)
        return [_require(connection, message_id) for message_id in ids]


def unlabel(app: Myna, ids: Collection[int]) -> None:
    """Removes labels, and returns their questions to the review queue."""
    with app.changing() as connection:
        for message in [_require(connection, message_id) for message_id in ids]:
            if message.label is not None:
                labels.remove(connection, message.id)
                questions.reopen(connection, message, 1.0)


def set_aside(connection: Connection, ids: Collection[int]) -> None:
    """Keeps labels from training and from direct answers, until a moderator gives them again."""
    labels.set_aside(connection, ids)
    for message_id in ids:
        if (message := messages.get(connection, message_id)) and message.label is not None:
            questions.reopen(connection, message, questions.DOUBTED)


def still_labelled(connection: Connection, examples: Collection[TrainingExample]) -> set[int]:
    """The messages whose label is still the one that these examples came from."""
    taught = {(example.message_id, example.tag) for example in examples}
    return {message.id for message in labels.every(connection) if (message.id, message.label) in taught}


def restore(connection: Connection, doubted: Sequence[Message]) -> None:
    labels.set_aside(connection, [message.id for message in doubted], aside=False)
    for message in doubted:
        questions.close(connection, message.question)


def needs_rewording(app: Myna, message: Message) -> bool:
    return not message.rewording and not may_train(app.settings, message)


def check_own_words(app: Myna, message: Message, rewording: str) -> None:
    if not normalise(rewording):
        raise Refusal("label.blank")
    if normalise(rewording) == normalise(message.text) and not may_train(app.settings, message):
        raise Refusal("label.same_words")


def _require(connection: Connection, message_id: int) -> Message:
    if not (message := messages.get(connection, message_id)):
        raise Refusal("label.no_message", id=message_id)
    return message
