"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "consents",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("person", "chat", name="pk_consents"),
    )
    op.create_table(
        "edits",
        sa.Column("id", ID, nullable=False),
        sa.Column("change", ID, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_edits"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_edits_change", "edits", ["change"])
    op.create_index("ix_edits_tag", "edits", ["tag"])

    op.create_table(
        "embeddings",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_embeddings"),
    )
    op.create_table(
        "generator",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("archive", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_generator"),
    )
    op.create_table(
        "inbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("conversation", sa.Text(), nullable=True),
        sa.Column("event", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_inbox"),
        sa.UniqueConstraint("key", name="uq_inbox_key"),
    )
    op.create_index(
        "ix_inbox_conversation_id",
        "inbox",
        ["conversation", "id"],
        sqlite_where=sa.text("conversation IS NOT NULL"),
        postgresql_where=sa.text("conversation IS NOT NULL"),
    )

    op.create_table(
        "memory",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_memory"),
    )
    op.create_index("ix_memory_expires", "memory", ["expires"])
    op.create_index("ix_memory_person", "memory", ["person"])

    op.create_table(
        "messages",
        sa.Column("id", ID, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("by_team", sa.Boolean(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.Column("helped", sa.Boolean(), nullable=True),
        sa.Column("picked", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
        sa.UniqueConstraint("platform", "chat", "event", name="uq_messages_platform_chat_event"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_messages_intent", "messages", ["intent"])
    op.create_index("ix_messages_person", "messages", ["person"])
    op.create_index("ix_messages_question", "messages", ["question"])
    op.create_index("ix_messages_time", "messages", ["time"])

    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("tainted", sa.Boolean(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "state",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_state"),
    )
    op.create_table(
        "tallies",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.Column("asked", sa.Integer(), nullable=False),
        sa.Column("answered", sa.Integer(), nullable=False),
        sa.Column("helped", sa.Integer(), nullable=False),
        sa.Column("wrong", sa.Integer(), nullable=False),
        sa.Column("shadowed", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("day", "platform", "intent", name="pk_tallies"),
    )
    op.create_table(
        "archives",
        sa.Column("model_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("archive", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_archives_model_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("model_id", "part", name="pk_archives"),
    )
    op.create_table(
        "labels",
        sa.Column("message_id", ID, autoincrement=False, nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("rewording", sa.Text(), nullable=True),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("set_aside", sa.Boolean(), nullable=False),
        sa.Column("confirmed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_labels_message_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("message_id", name="pk_labels"),
    )
    op.create_index("ix_labels_time", "labels", ["time"])

    op.create_table(
        "lessons",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("message_id", ID, nullable=True),
        sa.Column("reworded", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="fk_lessons_model_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("model_id", "position", name="pk_lessons"),
    )
    op.create_index("ix_lessons_message_id", "lessons", ["message_id"])

    op.create_table(
        "questions",
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("message_id", ID, nullable=False),
        sa.Column("asked", sa.Integer(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("raised", sa.Double(), nullable=False),
        sa.Column("worth", sa.Double(), nullable=True),
        sa.Column("missed", sa.Boolean(), nullable=False),
        sa.Column("topic", ID, nullable=True),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_questions_message_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("question", name="pk_questions"),
    )
    op.create_index("ix_questions_message_id", "questions", ["message_id"])
    op.create_index("ix_questions_missed_asked_message_id", "questions", ["missed", "asked", "message_id"])
    op.create_index("ix_questions_priority", "questions", ["priority"])
    op.create_index(
        "ix_questions_raised",
        "questions",
        ["raised"],
        sqlite_where=sa.text("raised > 0"),
        postgresql_where=sa.text("raised > 0"),
    )
    op.create_index("ix_questions_topic", "questions", ["topic"])
    op.create_index(
        "ix_questions_worth",
        "questions",
        ["worth"],
        sqlite_where=sa.text("worth >= 0"),
        postgresql_where=sa.text("worth >= 0"),
    )
