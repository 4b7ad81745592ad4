"""The store's tables. Times are the server's, in UTC, as ISO 8601 text."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, MetaData, Table, Text

metadata = MetaData()

# The plan as it stood each time that it changed. After the first answer, a new one is an amendment.
versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("plan", Text, nullable=False),
    Column("protocol_text", Text, nullable=False),
    Column("dealing", JSON, nullable=False),
)

readers = Table(
    "readers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("seat", Integer, nullable=False),
    Column("link", Text, unique=True),  # none once withdrawn
)

presentations = Table(
    "presentations",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("reader", Text, ForeignKey("readers.name"), nullable=False),
    Column("position", Integer, nullable=False),  # warm-ups share the one before what follows them
    Column("phase", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("case", Text, nullable=False),
    Column("conditions", JSON, nullable=False),  # from left to right
    Column("is_aided", Boolean, nullable=False),
    Column("follows", Boolean, nullable=False),  # the aided step after the unaided one
    Column("repeat", Integer, nullable=False),
    Column("trial", JSON, nullable=False),
    Column("status", Text, nullable=False),
    Column("opened_at", Text),
    Index("queue", "reader", "status", "position", "phase", "follows"),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("presentation", Integer, ForeignKey("presentations.id"), nullable=False),
    Column("revision", Integer, nullable=False),  # above 0 for a correction
    Column("submission", Text, nullable=False),
    Column("reader", Text, nullable=False),
    Column("version", Integer, ForeignKey("versions.id"), nullable=False),
    Column("at", Text, nullable=False),
    Column("content", JSON, nullable=False),
    Index("one_of_each", "presentation", "revision", unique=True),
    Index("by_reader", "reader", "revision"),
)

trail = Table(
    "trail",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("by_event", "event"),
)
