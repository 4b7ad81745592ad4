"""Format 1. A migration never changes once released; a later one alters what it made."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "versions",
        Column("id", Integer, primary_key=True),
        Column("plan", Text, nullable=False),
        Column("protocol_text", Text, nullable=False),
        Column("dealing", JSON, nullable=False),
    )
    op.create_table(
        "readers",
        Column("name", Text, primary_key=True),
        Column("seat", Integer, nullable=False),
        Column("link", Text, unique=True),
    )
    op.create_table(
        "presentations",
        Column("id", Integer, primary_key=True),
        Column("token", Text, nullable=False, unique=True),
        Column("reader", Text, ForeignKey("readers.name"), nullable=False),
        Column("position", Integer, nullable=False),
        Column("phase", Text, nullable=False),
        Column("round", Integer, nullable=False),
        Column("case", Text, nullable=False),
        Column("conditions", JSON, nullable=False),
        Column("is_aided", Boolean, nullable=False),
        Column("follows", Boolean, nullable=False),
        Column("repeat", Integer, nullable=False),
        Column("trial", JSON, nullable=False),
        Column("status", Text, nullable=False),
        Column("opened_at", Text),
        Index("queue", "reader", "status", "position", "phase", "follows"),
    )
    op.create_table(
        "answers",
        Column("id", Integer, primary_key=True),
        Column("presentation", Integer, ForeignKey("presentations.id"), nullable=False),
        Column("revision", Integer, nullable=False),
        Column("submission", Text, nullable=False),
        Column("reader", Text, nullable=False),
        Column("version", Integer, ForeignKey("versions.id"), nullable=False),
        Column("at", Text, nullable=False),
        Column("content", JSON, nullable=False),
        Index("one_of_each", "presentation", "revision", unique=True),
        Index("by_reader", "reader", "revision"),
    )
    op.create_table(
        "trail",
        Column("id", Integer, primary_key=True),
        Column("at", Text, nullable=False),
        Column("actor", Text, nullable=False),
        Column("event", Text, nullable=False),
        Column("detail", Text, nullable=False),
        Column("hash", Text, nullable=False),
        Index("by_event", "event"),
    )
    for table in ("versions", "answers", "trail"):
        for change in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER no_{change.lower()}_{table} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, 'rows of {table} are never changed'); END"
            )
