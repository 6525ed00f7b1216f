"""Whether each logged question got its answer."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("messages", sa.Column("answered", sa.Boolean()))
    op.execute(
        "UPDATE messages SET answered = (decision = 'answer' OR picked IS NOT NULL)"
        " WHERE mode = 'asked' OR (mode = 'overheard' AND reply IS NOT NULL)"
    )
    missed = sa.text("NOT answered")
    columns = ["time", "question", "decision", "answered"]
    op.create_index("ix_messages_missed", "messages", columns, sqlite_where=missed, postgresql_where=missed)
