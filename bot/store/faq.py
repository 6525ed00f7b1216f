"""The FAQ as it is now. An intent is stored as the intents file writes it, and keeps its row once it is removed."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select

from bot.store import state
from bot.store.database import upsert
from bot.store.tables import attachments, intents, revisions
from nlp.faq.intents import Faq, Intent
from nlp.faq.merging import Version
from nlp.faq.reading import faq_from
from nlp.faq.writing import faq_as_json, intent_as_json

WHOLE_FAQ = 0
"""Stands for an intent's id where something belongs to no intent."""

_NAME = "The stored FAQ"


@dataclass(frozen=True)
class StoredFaq:
    version: Version = field(default_factory=Version)
    tags: Mapping[int, str] = field(default_factory=dict)
    """Of every intent that there has been, in order. No two share one, as labels and counts are filed under it."""
    merged_into: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def heirs(self) -> dict[int, int]:
        """Where each merged intent has ended up, after any further merges."""
        return {key: _last_heir(self.merged_into, key) for key in self.merged_into}

    @cached_property
    def ids(self) -> dict[str, int]:
        return {tag: key for key, tag in self.tags.items()}

    @cached_property
    def next_id(self) -> int:
        return max(self.tags, default=WHOLE_FAQ) + 1


def load(connection: Connection) -> StoredFaq:
    rows = connection.execute(select(intents).order_by(intents.c.position, intents.c.id)).all()
    version = Version(
        {row.id: read_intent(row.entry) for row in rows if row.entry},
        read_faq(state.get(connection, "faq_shared")),
        {(row.intent_id, row.kind): tuple(row.texts) for row in connection.execute(select(attachments))},
    )
    return StoredFaq(version, {row.id: row.tag for row in rows}, {row.id: row.heir for row in rows if row.heir})


def save(connection: Connection, old: StoredFaq, new: StoredFaq) -> None:
    """Writes only what differs."""
    positions = {row.id: row.position for row in connection.execute(select(intents.c.id, intents.c.position))}

    def facts(stored: StoredFaq, key: int) -> tuple[object, ...]:
        return stored.tags.get(key), stored.version.intents.get(key), stored.merged_into.get(key)

    rows = [
        {"id": key, "tag": tag, "position": position}
        | {"entry": write_intent(new.version.intents.get(key)), "heir": new.merged_into.get(key)}
        for position, (key, tag) in enumerate(new.tags.items())
        if positions.get(key) != position or facts(old, key) != facts(new, key)
    ]
    if rows:
        statement = upsert(connection, intents)
        columns = {name: statement.excluded[name] for name in ("tag", "position", "entry", "heir")}
        connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=columns), rows)
    if old.version.shared != new.version.shared:
        state.put(connection, "faq_shared", write_faq(new.version.shared))
    for key, kind in old.version.attached.keys() | new.version.attached.keys():
        if (texts := new.version.attached.get((key, kind))) != old.version.attached.get((key, kind)):
            connection.execute(delete(attachments).filter_by(intent_id=key, kind=kind))
            if texts:
                connection.execute(insert(attachments), {"intent_id": key, "kind": kind, "texts": texts})
    state.put(connection, "faq_revision", uuid4().hex)


def tags_now(connection: Connection, ids: Mapping[str, int]) -> dict[str, str]:
    """Today's tag for each of these former ones that has been renamed or merged since."""
    rows = connection.execute(select(intents.c.id, intents.c.tag, intents.c.heir)).all()
    tags, merged_into = {row.id: row.tag for row in rows}, {row.id: row.heir for row in rows if row.heir}
    names = {tag: tags[_last_heir(merged_into, key)] for tag, key in ids.items()}
    return {old: new for old, new in names.items() if old != new}


def former_tags(connection: Connection) -> dict[str, int]:
    """The tags that renames and merges have given up, each with the last intent that did."""
    given_up = select(revisions.c.former_tag, revisions.c.intent_id).where(revisions.c.former_tag.is_not(None))
    return {tag: key for tag, key in connection.execute(given_up.order_by(revisions.c.change_id))}  # noqa: C416


@lru_cache(maxsize=8192)
def read_intent(entry: str) -> Intent:
    """Cached, so that one change does not make every process read every intent again."""
    document = json.loads(entry)
    slots = document.get("slots")
    named = [slot.get("entity") for slot in slots.values() if isinstance(slot, dict)] if isinstance(slots, dict) else []
    # The entities that it names may have gone since, and only their names matter here.
    entities: dict[str, Any] = {name: [] for name in named if isinstance(name, str)}
    [intent] = faq_from({"entities": entities, "intents": [document]}, _NAME).intents.values()
    return intent


def write_intent(intent: Intent | None) -> str | None:
    return json.dumps(intent_as_json(intent), ensure_ascii=False) if intent else None


@lru_cache(maxsize=4)
def read_faq(text: str) -> Faq:
    return faq_from(json.loads(text), _NAME) if text else Faq({})


def write_faq(faq: Faq) -> str:
    return json.dumps(faq_as_json(faq), ensure_ascii=False)


def _last_heir(merged_into: Mapping[int, int], key: int) -> int:
    while key in merged_into:
        key = merged_into[key]
    return key
