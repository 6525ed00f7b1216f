"""Giving a logged message its intent, and taking that back."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings
from bot.store import labels, messages, questions
from bot.store.messages import Message
from bot.training.examples import may_train
from nlp.text import normalise


class Labeller:
    def __init__(self, kb: KnowledgeBase, settings: Settings) -> None:
        self._kb = kb
        self._settings = settings

    def logged(self, message_id: int) -> Message:
        with self._kb.db.read() as connection:
            return _require(connection, message_id)

    def label(self, message_id: int, tag: str, author: str, rewording: str | None = None) -> Message:
        """Returns the labelled message. Without a new rewording, the old one stays."""
        return self.label_all([message_id], tag, author, rewording)[0]

    def label_all(self, ids: Sequence[int], tag: str, author: str, rewording: str | None = None) -> list[Message]:
        tag = self._kb.current.index.require_tag(tag)
        with self._kb.changing() as connection:
            for message in [_require(connection, message_id) for message_id in ids]:
                if rewording is not None:
                    self.check_own_words(message, rewording)
                words = rewording.strip() if rewording else message.rewording
                # The label that was set aside may be on another message with the same question.
                doubted = labels.set_aside_on(connection, message.question)
                for other in doubted:
                    labels.put(connection, other.id, tag, other.rewording, author, confirmed=True)
                confirmed = bool(doubted or (message.confirmed and message.label == tag))
                labels.put(connection, message.id, tag, words, author, confirmed=confirmed)
                questions.close(connection, message.question)
            return [_require(connection, message_id) for message_id in ids]

    def unlabel(self, ids: Collection[int]) -> None:
        """Removes labels, and returns their questions to the review queue."""
        with self._kb.changing() as connection:
            for message in [_require(connection, message_id) for message_id in ids]:
                if message.label is not None:
                    labels.remove(connection, message.id)
                    questions.reopen(connection, message, 1.0)

    def needs_rewording(self, message: Message) -> bool:
        return not message.rewording and not may_train(self._settings, message)

    def check_own_words(self, message: Message, rewording: str) -> None:
        if not normalise(rewording):
            raise Refusal("label.blank")
        if normalise(rewording) == normalise(message.text) and not may_train(self._settings, message):
            raise Refusal("label.same_words")


def _require(connection: Connection, message_id: int) -> Message:
    if not (message := messages.get(connection, message_id)):
        raise Refusal("label.no_message", id=message_id)
    return message
