"""Labelled messages' vectors, doubts about labels, moderators' answers, and which messages were forwarded."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("messages", sa.Column("forwarded", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("labels", sa.Column("rival", sa.Text()))
    op.add_column("labels", sa.Column("checked_with", sa.Integer()))
    op.create_table(
        "label_vectors",
        sa.Column("message_id", ID, nullable=False),
        sa.Column("space", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["labels.message_id"], name="fk_label_vectors_message_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("message_id", "space", name="pk_label_vectors"),
    )
    op.create_table(
        "team_answers",
        sa.Column("message_id", ID, nullable=False, autoincrement=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("person", "text")),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_team_answers_message_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("message_id", name="pk_team_answers"),
    )
