"""The documents' sources, pages and passages, and the counts of quotes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name in ("quoted", "quote_helped", "quote_wrong"):
        op.add_column("tallies", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "document_sources",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("tried", sa.Double(), nullable=False),
        sa.Column("indexed", sa.Double(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("skipped", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_document_sources"),
    )
    op.create_table(
        "document_pages",
        sa.Column("id", ID, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("source", "name", "digest")),
        sa.ForeignKeyConstraint(
            ["source"], ["document_sources.key"], name="fk_document_pages_source", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_document_pages"),
        sa.UniqueConstraint("source", "name", name="uq_document_pages_source_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "passages",
        sa.Column("id", ID, nullable=False),
        sa.Column("page_id", ID, nullable=False),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("key", "meaning", "title", "heading", "link", "text")
        ),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in ("vector", "terms")),
        sa.ForeignKeyConstraint(["page_id"], ["document_pages.id"], name="fk_passages_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_passages"),
    )
    for name in ("page_id", "key", "meaning"):
        op.create_index(f"ix_passages_{name}", "passages", [name])
