"""Changing the FAQ from chat or the dashboard. Each change has an author, a time and an undo."""

from collections.abc import Sequence

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.overlay import with_edits
from bot.store import edits, labels, questions
from bot.store.edits import Edit
from bot.teaching.labelling import Labeller
from nlp.examples import OFF_TOPIC
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.text import normalise

MAX_TAG_LENGTH = 40


def change(kb: KnowledgeBase, batch: Sequence[Edit], author: str) -> int:
    """Returns the number that undoes the change."""
    faq = kb.refresh().faq
    created = {edit.tag for edit in batch if edit.kind == "create"}
    for edit in batch:
        if edit.kind == "create" and (edit.tag in faq.intents or edit.tag == OFF_TOPIC):
            raise Refusal("teach.exists", tag=edit.tag)
        if edit.tag not in faq.intents and edit.tag not in created:
            raise Refusal("teach.gone")
        if not edit.tag.strip() or not all(text.strip() for text in edit.texts):
            raise Refusal("label.blank")
        if any(len(text) > MAX_RESPONSE_LENGTH for text in edit.texts):
            raise Refusal("teach.too_long", limit=MAX_RESPONSE_LENGTH)
    if not any(intent.patterns for tag, intent in with_edits(faq, batch).intents.items() if tag != OFF_TOPIC):
        raise Refusal("teach.last_pattern")
    with kb.changing() as connection:
        return edits.add(connection, batch, author)


def create(
    kb: KnowledgeBase, patterns: Sequence[str], responses: Sequence[str], author: str, tag: str = ""
) -> tuple[str, int]:
    """Returns the new intent's tag, made from its first pattern unless one is given, and the change's number."""
    if not patterns or not responses:
        raise Refusal("label.blank")
    tag = " ".join(tag.split()) or _free_tag(kb, patterns[0])
    batch = Edit(tag, "create"), Edit(tag, "add_patterns", tuple(patterns)), Edit(tag, "responses", tuple(responses))
    return tag, change(kb, batch, author)


def undo(kb: KnowledgeBase, number: int) -> None:
    """Questions that were labelled with an intent which this takes away go back to the review queue."""
    with kb.changing() as connection:
        if not (undone := edits.undo(connection, number)):
            raise Refusal("teach.nothing_to_undo")
        if gone := {edit.tag for edit in undone if edit.kind == "create"}:
            for message in labels.every(connection):
                if message.label in gone:
                    questions.reopen(connection, message, 1.0)


def make_intent(
    kb: KnowledgeBase,
    labeller: Labeller,
    ids: Sequence[int],
    patterns: Sequence[str],
    responses: Sequence[str],
    author: str,
    tag: str = "",
) -> tuple[str, int]:
    """A new intent in the moderator's words. The members' messages become its labels, and so keep their origin."""
    check_patterns(kb, labeller, ids, patterns)
    tag, change = create(kb, patterns, responses, author, tag)
    if ids:
        labeller.label_all(ids, tag, author)
    return tag, change


def check_patterns(kb: KnowledgeBase, labeller: Labeller, ids: Sequence[int], patterns: Sequence[str]) -> None:
    for pattern in patterns:
        if tag := kb.current.index.tag_of_pattern(normalise(pattern), ""):
            raise Refusal("teach.taken", text=pattern, tag=tag)
    for message in [labeller.logged(message_id) for message_id in ids]:
        for pattern in patterns:
            labeller.check_own_words(message, pattern)


def _free_tag(kb: KnowledgeBase, pattern: str) -> str:
    stem = tag = normalise(pattern).replace(" ", "_")[:MAX_TAG_LENGTH].strip("_") or "intent"
    number = 1
    while kb.current.index.find_tag(tag):
        number += 1
        tag = f"{stem}_{number}"
    return tag
