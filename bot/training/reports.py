"""What a retrain found, and how that is told. A stored report holds no member's words."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from bot.i18n import Markdown, Words, lines, shorten
from bot.store import messages
from bot.store.database import Database

SHOWN = 8


class Report(BaseModel):
    version: int | None = None
    """The new live version, or None if the gate refused it."""
    forced: bool = False
    """It went live by an admin's word, against the gate's."""
    examples: int = 0
    intents: int = 0
    new_labels: int = 0
    new_patterns: int = 0
    new_intents: list[str] = []
    removed_intents: list[str] = []
    left_out: dict[str, int] = {}
    changed: list[tuple[str, str, str]] = []
    """Known questions, each with the intent that it got before and gets now. An empty tag is no answer."""
    blamed: list[tuple[int, str]] = []
    """The message id and tag of each label that was set aside."""
    change: int | None = None
    """After a refusal that blames no label, the change to the FAQ that most likely caused it."""
    seconds: float = 0
    metrics: dict[str, Any] = {}


def describe(db: Database, report: Report, words: Words, *, private: bool) -> Markdown:
    """Only a private report quotes the messages whose labels look wrong."""
    if report.version is None:
        told = [words("retrain.refused")]
    else:
        seconds = round(report.seconds)
        told = [words("retrain.live", **report.model_dump(include={"version", "examples", "intents"}), seconds=seconds)]
        told += [words("retrain.forced")] if report.forced else []
        if report.new_labels or report.new_patterns:
            told.append(words("retrain.learned", labels=report.new_labels, patterns=report.new_patterns))
        for key, tags in (("retrain.new_intents", report.new_intents), ("retrain.removed", report.removed_intents)):
            told += [words(key, tags=shorten(", ".join(tags), 200))] if tags else []
    none = words("retrain.no_answer")
    changed = [
        words("retrain.change", text=shorten(text, 60), before=before or none, after=after or none)
        for text, before, after in report.changed
    ]
    told += _listed(words, "retrain.changed", changed)
    told += _listed(words, "retrain.blamed", [_blame(db, words, *label, private) for label in report.blamed])
    told += [words(f"left_out.{reason}", count=count) for reason, count in report.left_out.items()]
    if report.version is None:
        told += [words("retrain.faq_is_live", change=report.change)] if report.change else []
        told.append(words("retrain.after_blame" if report.blamed else "retrain.after_refusal"))
    return lines(told)


def _listed(words: Words, heading: str, items: Sequence[Markdown]) -> list[Markdown]:
    more = [words("list.more", count=len(items) - SHOWN)] if len(items) > SHOWN else []
    return [words(heading, count=len(items)), *items[:SHOWN], *more] if items else []


def _blame(db: Database, words: Words, message_id: int, tag: str, private: bool) -> Markdown:
    with db.read() as connection:
        message = messages.get(connection, message_id) if private else None
    return words("retrain.blame", id=message_id, tag=tag, text=f" “{shorten(message.text, 60)}”" if message else "")
