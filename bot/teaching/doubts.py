"""Bringing back to review the labels that look like slips. Until someone looks again, they stay as they are."""

from collections.abc import Sequence

from bot.knowledge.base import KnowledgeBase
from bot.knowledge.snapshot import Knowledge
from bot.store import labels
from bot.store.messages import Message
from nlp.faq.intents import OFF_TOPIC
from nlp.labelling.label_noise import rival_of

LATEST = 300
"""So many of the latest labels are checked, each once with every model."""

_NEAR = 0.1
"""The weight from which a new label may change what is thought of an older one."""


def unchecked(kb: KnowledgeBase) -> Sequence[Message]:
    if not (model := kb.current.model):
        return []
    with kb.db.read() as connection:
        return labels.unchecked(connection, model.version, LATEST)


def check(kb: KnowledgeBase, new: Sequence[Message]) -> None:
    """Also the labels near them, since the first of three may be the slip."""
    knowledge = kb.current
    rivals, near = _rivals(knowledge, new)
    with kb.db.read() as connection:
        older = labels.on(connection, near - {message.id for message in new if message.checked_with is None})
    rivals |= _rivals(knowledge, older)[0]
    assert knowledge.model
    with kb.db.write() as connection:
        for message in {message.id: message for message in (*new, *older)}.values():
            labels.set_rival(connection, message, rivals[message.id], knowledge.model.version)


def _rivals(knowledge: Knowledge, labelled: Sequence[Message]) -> tuple[dict[int, str | None], set[int]]:
    """The tag that each label should perhaps have had, and the labels near those that were never checked before."""
    texts, lookup = [message.text for message in labelled], knowledge.lookup
    follow_ups = knowledge.index.out_of_context("")
    guesses = knowledge.classifier.classify(texts, [follow_ups] * len(texts))
    rivals: dict[int, str | None] = {}
    near: set[int] = set()
    for message, guess in zip(labelled, guesses, strict=True):
        neighbours = []
        if lookup and message.id in lookup.labels:
            [frozen] = knowledge.classifier.frozen([message.text])
            neighbours = [one for one in lookup.neighbours(message.text, frozen) if one.label.id != message.id]
        if message.checked_with is None:
            near |= {label.id for label, weight in neighbours if weight >= _NEAR}
        # What a follow-up means depends on what came before it, which is not known here.
        settled = message.confirmed or message.label in follow_ups
        rival = None if settled else rival_of(message.label, guess, neighbours, rated_wrong=message.helped is False)
        # To a moderator, a greeting is off-topic.
        intent = knowledge.faq.intents.get(rival or "")
        rivals[message.id] = None if message.label == OFF_TOPIC and intent and intent.small_talk else rival
    return rivals, near
