"""One FAQ with one history, in place of edits that lay on top of the intents file.

The stored file becomes the first change, and the edits are played on it in their order. One that was undone, or
overruled by the file, is followed by a change that takes it back.
"""

import json
import secrets
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Entry = dict[str, Any]

_STATE = sa.table("state", sa.column("key"), sa.column("value"))


def upgrade() -> None:
    tables = _create_tables()
    connection = op.get_bind()
    state = {row.key: row.value for row in connection.execute(sa.select(_STATE))}
    edits = sa.table(
        "edits",
        *map(sa.column, ("id", "change", "time", "author", "tag", "kind", "language", "state")),
        sa.column("texts", sa.JSON),
    )
    rows = connection.execute(sa.select(edits).order_by(edits.c.change, edits.c.state, edits.c.id)).all()
    shared = json.loads(state.get("faq") or '{"intents": []}')
    history, in_file = _History(), {entry["tag"]: entry for entry in shared.pop("intents")}
    if in_file:
        saved = min([float(state.get("faq_time") or 0), *(row.time for row in rows)])
        history.add(saved, "", "file", in_file)
    for (_, outcome), together in groupby(rows, lambda row: (row.change, row.state)):
        history.play(list(together), outcome)

    order = {tag: position for position, tag in enumerate([*history.entries, *history.ids.keys() - history.entries])}
    intents = [
        {"id": key, "tag": tag, "position": order[tag], "entry": _text(history.entries.get(tag))}
        for tag, key in history.ids.items()
    ]
    for table, filling in zip(tables, (intents, history.changes, history.revisions), strict=True):
        if filling:
            op.bulk_insert(table, filling)
    kept = {"faq_shared": json.dumps(shared | {"intents": []}), "faq_ids": json.dumps(history.ids)}
    if history.ids:  # A new database stays empty, so that another can be copied into it.
        op.bulk_insert(_STATE, [{"key": key, "value": value} for key, value in kept.items()])
    op.drop_table("edits")

    op.add_column("models", sa.Column("intent_ids", sa.JSON()))
    op.execute(sa.table("models", sa.column("intent_ids", sa.JSON)).update().values(intent_ids=history.ids))
    op.add_column("labels", sa.Column("rolled_back", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE labels SET rolled_back = set_aside WHERE message_id IN "
        "(SELECT message_id FROM lessons JOIN models ON models.id = model_id WHERE state = 'undone')"
    )


def _create_tables() -> tuple[sa.Table, ...]:
    intents = op.create_table(
        "intents",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("entry", sa.Text()),
        sa.Column("heir", sa.Integer()),
        sa.PrimaryKeyConstraint("id", name="pk_intents"),
    )
    op.create_table(
        "attachments",
        sa.Column("intent_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("intent_id", "kind", name="pk_attachments"),
    )
    changes = op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("undoes", sa.Integer()),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("moves", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
    )
    revisions = op.create_table(
        "revisions",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("intent_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("before", sa.Text()),
        sa.Column("after", sa.Text()),
        sa.Column("heir", sa.Integer()),
        sa.Column("former_tag", sa.Text()),
        sa.PrimaryKeyConstraint("change_id", "intent_id", "part", name="pk_revisions"),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], name="fk_revisions_change_id"),
    )
    op.create_index("ix_revisions_intent_id", "revisions", ["intent_id"])
    return intents, changes, revisions


class _History:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.ids: dict[str, int] = {}
        self.changes: list[dict[str, Any]] = []
        self.revisions: list[dict[str, Any]] = []

    def play(self, edits: list[sa.Row[Any]], outcome: str) -> None:
        first, entries = edits[0], dict(self.entries)
        after: dict[str, Entry | None] = {edit.tag: entries.get(edit.tag) for edit in edits}
        created = {edit.tag for edit in edits if edit.kind == "create"}
        # An edit of an intent that is not there had no effect.
        in_force = outcome == "active" and all(entry or tag in created for tag, entry in after.items())
        for edit in edits:
            after[edit.tag] = _edited(after[edit.tag], edit)
        self.add(first.time, first.author, "edit", after)
        if not in_force:
            self.changes[-1]["undone"] = True
            before = {tag: entries.get(tag) for tag in after}
            self.add(first.time, "", "file" if outcome == "overruled" else "edit", before, len(self.changes))
            self.entries = entries

    def add(self, time: float, author: str, source: str, after: dict[str, Any], undoes: int | None = None) -> None:
        number = len(self.changes) + 1
        change = {"id": number, "mark": secrets.token_hex(8), "time": time, "author": author, "source": source}
        self.changes.append(change | {"undoes": undoes, "undone": False, "moves": []})
        for tag, entry in after.items():
            place = {"change_id": number, "intent_id": self.ids.setdefault(tag, len(self.ids) + 1), "part": "intent"}
            if entry or tag in self.entries:
                self.revisions.append(place | {"before": _text(self.entries.get(tag)), "after": _text(entry)})
            if entry:
                self.entries[tag] = entry
            else:
                self.entries.pop(tag, None)


def _edited(entry: Entry | None, edit: sa.Row[Any]) -> Entry | None:
    entry = entry or {"tag": edit.tag, "patterns": [], "responses": [], "small_talk": False}
    if edit.kind == "remove":
        return None
    if edit.kind == "add_patterns":
        return entry | {"patterns": list(dict.fromkeys(entry["patterns"] + edit.texts))}
    if edit.kind == "remove_patterns":
        return entry | {"patterns": [pattern for pattern in entry["patterns"] if pattern not in edit.texts]}
    if edit.kind == "create":
        return entry
    old = entry.get(edit.kind)
    new = "".join(edit.texts) if edit.kind == "title" else edit.texts
    versions = (old if isinstance(old, dict) else {"default": old}) | {edit.language or "default": new}
    return entry | {edit.kind: {language: version for language, version in versions.items() if version}}


def _text(entry: Entry | None) -> str | None:
    return json.dumps(entry, ensure_ascii=False) if entry else None
