"""Giving a logged message its intent, and taking that back."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from sqlalchemy import Connection

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.lookups import matched_exactly
from bot.people import join_key, split_person
from bot.settings import Settings
from bot.store import labels, messages, questions, records
from bot.store.messages import Message
from bot.store.records import FormerLabel
from bot.teaching import own_words
from bot.training.examples import may_train
from nlp.text import normalise

Rewordings = Mapping[int, str | None]
"""By message id. None removes a rewording."""


class Labeller:
    def __init__(self, kb: KnowledgeBase, settings: Settings) -> None:
        self._kb = kb
        self._settings = settings

    def logged(self, message_id: int) -> Message:
        with self._kb.db.read() as connection:
            return _require(connection, message_id)

    def label(
        self, message_id: int, tag: str, author: str, rewording: str | None = None, *, undo_key: str = ""
    ) -> Message:
        """Returns the labelled message. Without a new rewording, the old one stays."""
        rewordings = {} if rewording is None else {message_id: rewording}
        return self.label_all([message_id], tag, author, rewordings, undo_key=undo_key)[0]

    def label_all(
        self, ids: Sequence[int], tag: str, author: str, rewordings: Rewordings | None = None, *, undo_key: str = ""
    ) -> list[Message]:
        """With an `undo_key`, the author can take it back for a day."""
        tag, rewordings = self._kb.current.index.require_tag(tag), rewordings or {}
        with self._kb.changing() as connection:
            for message in _before_change(connection, ids, author, undo_key):
                if (rewording := rewordings.get(message.id)) is not None:
                    self._check_rewording(message, rewording, tag)
                words = rewordings.get(message.id, message.rewording)
                _give(connection, message, tag, words and words.strip(), author)
            return [_require(connection, message_id) for message_id in ids]

    def accept(self, ids: Sequence[int], author: str, *, undo_key: str) -> int:
        """Labels each message with what its asker picked, and counts them. Those labelled meanwhile are left alone."""
        intents = self._kb.current.faq.intents
        with self._kb.changing() as connection:
            found = filter(None, (messages.get(connection, message_id) for message_id in ids))
            ready = [
                one.id
                for one in found
                if one.picked in intents and not one.label and questions.is_open(connection, one.question)
            ]
            if not ready:
                raise Refusal("ready.none")
            for message in _before_change(connection, ready, author, undo_key):
                _give(connection, message, message.picked, None, author)
        return len(ready)

    def reword(self, message_id: int, tag: str, author: str, rewording: str, *, undo_key: str = "") -> Message:
        """For a message that the author saw with this label."""
        if (message := self.logged(message_id)).label != tag:
            raise Refusal("label.changed_meanwhile", id=message.id)
        return self.label(message_id, tag, author, rewording, undo_key=undo_key)

    def unlabel(self, ids: Collection[int], author: str, *, undo_key: str = "") -> None:
        """Removes labels, and returns their questions to the review queue."""
        with self._kb.changing() as connection:
            for message in _before_change(connection, ids, author, undo_key):
                if message.label is not None:
                    labels.remove(connection, message.id)
                    questions.reopen(connection, message, 1.0)

    def undo(self, author: str, key: str, *, undo_key: str = "") -> list[Message]:
        """Gives each message the label and rewording that it had before `key`. This can have an `undo_key` too."""
        with self._kb.db.write() as connection:
            keys = records.FORMER_LABEL.holders(connection, _undo_prefix(author, key))
            before = [former for one in keys if (former := records.FORMER_LABEL.pop(connection, one))]
        if not before:
            raise Refusal("teach.nothing_to_undo")
        for former in before:
            if self.logged(former.message_id).labelled_by not in (None, author):
                raise Refusal("label.changed_meanwhile", id=former.message_id)
        self.unlabel([former.message_id for former in before], author, undo_key=undo_key)
        for former in before:
            if tag := former.tag and self._kb.current.index.find_tag(self._kb.current_tag(former.tag)):
                with self._kb.changing() as connection:
                    labels.put(connection, former.message_id, tag, former.rewording, author, confirmed=False)
                    questions.close(connection, _require(connection, former.message_id).question)
                    labels.set_aside(connection, [former.message_id] if former.set_aside else [])
        return [self.logged(former.message_id) for former in before]

    def needs_rewording(self, message: Message) -> bool:
        return not message.rewording and not may_train(self._settings, message)

    def reach(self, message: Message) -> Literal["by_meaning", "after_retrain", "exactly"]:
        """How a label comes to count for other wordings."""
        if message.platform not in matched_exactly(self._settings):
            return "by_meaning"
        return "exactly" if self.needs_rewording(message) else "after_retrain"

    def _check_rewording(self, message: Message, rewording: str, tag: str) -> None:
        own_words.check_rewording(message, rewording)
        index, key = self._kb.current.index, normalise(rewording)
        if (owner := index.tag_of_pattern(key, "")) and owner != tag:
            raise Refusal("teach.taken", text=rewording, tag=owner)
        owner = self._kb.current.labels.get(key)
        is_its_own = key in map(normalise, (message.text, message.rewording or ""))
        if owner in index.faq.intents and owner != tag and not is_its_own:
            raise Refusal("teach.taken", text=rewording, tag=owner)


def _give(connection: Connection, message: Message, tag: str, rewording: str | None, author: str) -> None:
    # The label that was in doubt may be on another message with the same question.
    doubted = labels.doubted_on(connection, message.question)
    for other in doubted:
        labels.put(connection, other.id, tag, other.rewording, author, confirmed=True)
    confirmed = bool(doubted or (message.confirmed and message.label == tag))
    labels.put(connection, message.id, tag, rewording, author, confirmed=confirmed)
    questions.close(connection, message.question)


def _before_change(connection: Connection, ids: Collection[int], author: str, undo_key: str) -> list[Message]:
    """The messages. Each one's label is kept for the undo under its member's name, so that /forget erases it too."""
    found = [_require(connection, message_id) for message_id in ids]
    if undo_key:
        prefix = _undo_prefix(author, undo_key)
        for key in records.FORMER_LABEL.holders(connection, prefix):  # A key stands for its latest use alone.
            records.FORMER_LABEL.pop(connection, key)
        for message in found:
            former = FormerLabel(message.id, message.label, message.rewording, message.set_aside)
            records.FORMER_LABEL.put(connection, former, f"{prefix}{message.id}", person=message.person)
    return found


def _undo_prefix(author: str, undo_key: str) -> str:
    return join_key(*split_person(author), undo_key, "")


def _require(connection: Connection, message_id: int) -> Message:
    if not (message := messages.get(connection, message_id)):
        raise Refusal("label.no_message", id=message_id)
    return message
