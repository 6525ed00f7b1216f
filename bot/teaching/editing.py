"""Changing the FAQ from chat or the dashboard. Each change has an author, a time and an undo."""

from collections.abc import Sequence

from bot.app import Myna
from bot.errors import Refusal
from bot.knowledge.overlay import with_edits
from bot.store import edits, labels, questions
from bot.store.edits import Edit
from nlp.examples import OFF_TOPIC
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.text import normalise

MAX_TAG_LENGTH = 40


def change(app: Myna, batch: Sequence[Edit], author: str) -> int:
    """Returns the number that undoes the change."""
    faq = app.refresh().faq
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
    with app.changing() as connection:
        return edits.add(connection, batch, author)


def create(app: Myna, patterns: Sequence[str], responses: Sequence[str], author: str, tag: str = "") -> tuple[str, int]:
    """Returns the new intent's tag, made from its first pattern unless one is given, and the change's number."""
    if not patterns or not responses:
        raise Refusal("label.blank")
    tag = " ".join(tag.split()) or _free_tag(app, patterns[0])
    batch = Edit(tag, "create"), Edit(tag, "add_patterns", tuple(patterns)), Edit(tag, "responses", tuple(responses))
    return tag, change(app, batch, author)


def undo(app: Myna, number: int) -> None:
    """Questions that were labelled with an intent which this takes away go back to the review queue."""
    with app.changing() as connection:
        if not (undone := edits.undo(connection, number)):
            raise Refusal("teach.nothing_to_undo")
        if gone := {edit.tag for edit in undone if edit.kind == "create"}:
            for message in labels.every(connection):
                if message.label in gone:
                    questions.reopen(connection, message, 1.0)


def _free_tag(app: Myna, pattern: str) -> str:
    stem = tag = normalise(pattern).replace(" ", "_")[:MAX_TAG_LENGTH].strip("_") or "intent"
    number = 1
    while app.knowledge.index.find_tag(tag):
        number += 1
        tag = f"{stem}_{number}"
    return tag
