"""Whose words may train a model, and so what a model learns from and what an export of the log may hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row

from adapters.registry import PLATFORMS
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.index import Index
from bot.settings import Settings
from bot.store import labels, messages, models
from bot.store.database import Database
from bot.store.messages import Message
from bot.store.models import TrainingExample
from nlp.faq.intents import OFF_TOPIC
from nlp.text import normalise

Reason = Literal["unworded", "set_aside", "orphaned"]


class TrainingSet(NamedTuple):
    examples: list[TrainingExample]
    left_out: Counter[Reason]
    """How many labels are not among the examples, and why."""


def may_train(settings: Settings, message: Message) -> bool:
    """Whether a message's own words may train or evaluate a model."""
    if message.by_team:
        return True
    agreed = PLATFORMS[message.platform].consent_allows_training and bool(message.consented)
    return agreed or settings.platforms[message.platform].train_on_messages


def gather(
    settings: Settings, index: Index, labelled: Sequence[Message], *, also_set_aside: bool = False
) -> TrainingSet:
    """The FAQ's patterns and drafts, then the labels. Of several labels on one text the latest counts."""
    left_out: Counter[Reason] = Counter()
    latest: dict[str, Message] = {}
    for message in labelled:
        if message.rolled_back or (message.set_aside and not also_set_aside):
            left_out["set_aside"] += 1
        elif message.label != OFF_TOPIC and message.label not in index.faq.intents:
            left_out["orphaned"] += 1
        elif message.rewording or may_train(settings, message):
            latest[message.question] = message
        else:
            left_out["unworded"] += 1
            if message.question in latest and latest[message.question].label != message.label:
                del latest[message.question]
    taught = {
        normalise(example.text) or example.text: example
        for message in latest.values()
        for example in _examples_in(settings, message)
    }
    # What the team has said of a text counts over a draft of it.
    drafted = [
        TrainingExample(text, tag, reworded=True)
        for text, tag in index.drafts
        if (key := normalise(text)) not in taught and not index.tags_of_pattern(key)
    ]
    patterns = [TrainingExample(*example) for example in index.examples]
    return TrainingSet([*patterns, *drafted, *taught.values()], left_out)


def trainable(kb: KnowledgeBase, settings: Settings) -> list[TrainingExample]:
    with kb.db.read() as connection:
        return gather(settings, kb.current.index, labels.every(connection)).examples


def exportable_log(db: Database, settings: Settings) -> Iterator[dict[str, Any]]:
    """The log, without the words that may not train. A reply can quote them, so it goes too."""
    with db.read() as connection:
        for message in messages.rows(connection):
            yield messages.record(message) | ({} if may_train(settings, message) else {"text": None, "reply": None})


def unlearn(settings: Settings, connection: Connection) -> bool:
    """Removes every trace of examples that may no longer train, but for the live model, which it marks."""
    labelled = {message.id: message for message in labels.every(connection)}

    def allowed(example: Row[Any]) -> bool:
        message = labelled.get(example.message_id) or messages.get(connection, example.message_id)
        return message is not None and (example.reworded or may_train(settings, message))

    if forbidden := [example for example in models.labelled_examples(connection) if not allowed(example)]:
        models.unlearn(connection, forbidden)
        models.cache_embeddings(connection, {})
    return bool(forbidden)


def _examples_in(settings: Settings, message: Message) -> Iterator[TrainingExample]:
    if may_train(settings, message):
        yield TrainingExample(message.text, message.label, message.id)
    if message.rewording:
        yield TrainingExample(message.rewording, message.label, message.id, reworded=True)
