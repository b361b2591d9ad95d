"""Adds the office's codes, and the index from which citations are suggested."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(op: "Operations") -> None:
    op.execute("CREATE TABLE codes (id TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (id))")
    op.execute("CREATE TABLE unindexed (id TEXT NOT NULL, PRIMARY KEY (id))")
    op.execute(
        """CREATE TABLE citation_examples (
            number INTEGER NOT NULL, source TEXT NOT NULL, citation TEXT NOT NULL,
            "key" TEXT NOT NULL, title TEXT NOT NULL, day TEXT, PRIMARY KEY (number))"""
    )
    op.execute("CREATE INDEX examples_by_source ON citation_examples (source)")
    op.execute('CREATE INDEX examples_by_citation ON citation_examples ("key", day DESC)')
    op.execute(
        """CREATE VIRTUAL TABLE citation_words USING fts5(
        words, content='', contentless_delete=1, tokenize='porter unicode61')"""
    )
    op.execute("INSERT INTO unindexed SELECT id FROM inspections")
