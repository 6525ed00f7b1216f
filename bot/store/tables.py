"""The tables. Times are seconds since the epoch, and a `person` is `platform:user id`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite numbers rows by itself only in a column declared INTEGER, which has 64 bits there.
Id = BigInteger().with_variant(Integer, "sqlite")

# Buttons carry row ids, so `sqlite_autoincrement` keeps a deleted row's id from coming back.
messages = Table(
    "messages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("platform", Text, nullable=False),
    Column("chat", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("by_team", Boolean, nullable=False),  # written by an admin or a moderator, or at the terminal
    Column("mode", Text, nullable=False),  # asked, overheard or shadow
    Column("text", Text, nullable=False),
    Column("question", Text, nullable=False, index=True),  # a hash, the same for texts that normalise alike
    Column("intent", Text, nullable=False, index=True),
    Column("confidence", Double, nullable=False),
    Column("decision", Text, nullable=False),
    Column("reply", Text),
    Column("model_version", Integer),
    Column("helped", Boolean),
    Column("picked", Text),  # the suggestion that the asker chose
    Column("forwarded", Boolean, nullable=False, server_default=false()),  # so the words are not the person's own
    Column("answered", Boolean),  # by the FAQ; none for what was no question to the bot, such as a slot's value
    UniqueConstraint("platform", "chat", "event"),
    Index(
        "ix_messages_missed",
        *("time", "question", "decision", "answered"),
        sqlite_where=text("NOT answered"),
        postgresql_where=text("NOT answered"),
    ),
    sqlite_autoincrement=True,
)

labels = Table(
    "labels",
    metadata,
    Column("message_id", ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("tag", Text, nullable=False),
    Column("rewording", Text),
    Column("author", Text, nullable=False),
    Column("time", Double, nullable=False, index=True),
    Column("set_aside", Boolean, nullable=False),  # blamed by the gate or undone by a rollback
    Column("confirmed", Boolean, nullable=False),  # given again after it was in doubt
    Column("rolled_back", Boolean, nullable=False, server_default=false()),  # set aside by a rollback
    Column("rival", Text),  # the tag that the FAQ or similar labels give, if it is another
    Column("checked_with", Integer),  # the model version with which a rival was last looked for
)

# For looking labels up by meaning. No model is made from them.
label_vectors = Table(
    "label_vectors",
    metadata,
    Column("message_id", ForeignKey(labels.c.message_id, ondelete="CASCADE"), primary_key=True),
    Column("space", Text, primary_key=True),  # which encoder read the message
    Column("vector", LargeBinary, nullable=False),
)

# What a moderator replied by hand to a question that the bot missed.
team_answers = Table(
    "team_answers",
    metadata,
    Column("message_id", ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("person", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# The review queue: a row for each distinct text that waits for a label.
questions = Table(
    "questions",
    metadata,
    Column("question", Text, primary_key=True),
    Column("message_id", ForeignKey(messages.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("asked", Integer, nullable=False),
    Column("priority", Double, nullable=False, index=True),
    Column("raised", Double, nullable=False),  # the part of the priority that came from feedback or from the gate
    Column("worth", Double),  # takes the place of the priority once the live model has compared the questions
    Column("missed", Boolean, nullable=False),
    Column("topic", Id, index=True),
    Index(None, "missed", "asked", "message_id"),
    Index(None, "raised", sqlite_where=text("raised > 0"), postgresql_where=text("raised > 0")),
    Index(None, "worth", sqlite_where=text("worth >= 0"), postgresql_where=text("worth >= 0")),
)

# Counts by day, so that statistics never read the log. They name no person.
tallies = Table(
    "tallies",
    metadata,
    Column("day", Date, primary_key=True),
    Column("platform", Text, primary_key=True),
    Column("intent", Text, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in ("asked", "answered", "helped", "wrong", "shadowed")),
    *(Column(name, Integer, nullable=False, server_default="0") for name in ("quoted", "quote_helped", "quote_wrong")),
)

consents = Table(
    "consents",
    metadata,
    Column("person", Text, primary_key=True),
    Column("chat", Text, primary_key=True),
    Column("time", Double, nullable=False),
)

# The FAQ. Rows of this table and the next two are never deleted, and are numbered inside `KnowledgeBase.changing`.
intents = Table(
    "intents",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("tag", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("entry", Text),  # JSON, as in the intents file; none once it is removed
    Column("heir", Integer),  # the intent that it was merged into
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("mark", Text, nullable=False),  # random; an export records it
    Column("time", Double, nullable=False),
    Column("author", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("undoes", Integer),
    Column("undone", Boolean, nullable=False),
    Column("moves", JSON, nullable=False),  # the labels and counts that it gave to another intent
)

# What each change touched, as JSON before and after.
revisions = Table(
    "revisions",
    metadata,
    Column("change_id", ForeignKey(changes.c.id), primary_key=True),
    Column("intent_id", Integer, primary_key=True, index=True),
    Column("part", Text, primary_key=True),
    Column("before", Text),
    Column("after", Text),
    Column("heir", Integer),
    Column("former_tag", Text),
)

# Texts that are kept with an intent, but in no file.
attachments = Table(
    "attachments",
    metadata,
    Column("intent_id", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("texts", JSON, nullable=False),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("author", Text, nullable=False),
    Column("state", Text, nullable=False),  # live, old, undone by a rollback, or partial: being written or deleted
    Column("tainted", Boolean, nullable=False),  # it learned from words that may no longer train
    Column("report", JSON, nullable=False),
    Column("intent_ids", JSON),  # by the tags that it was trained with
    sqlite_autoincrement=True,
)

# In parts, so that writing or deleting one never holds up replies for long.
archives = Table(
    "archives",
    metadata,
    Column("model_id", ForeignKey(models.c.id, ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("part", Integer, primary_key=True),
    Column("archive", LargeBinary, nullable=False),
)

# What each model version learned from.
training_examples = Table(
    "lessons",
    metadata,
    Column("model_id", ForeignKey(models.c.id, ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("text", Text, nullable=False),
    Column("tag", Text, nullable=False),
    Column("message_id", Id, index=True),  # no foreign key: a missing message is how an erasure is noticed
    Column("reworded", Boolean, nullable=False),
)

# At most one row: the trained reply generator.
generator = Table(
    "generator",
    metadata,
    Column("version", Text, primary_key=True),
    Column("archive", LargeBinary, nullable=False),
)

# Copies of the pictures and files in `media/`, each with the time when it was written.
media = Table(
    "media",
    metadata,
    Column("name", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

document_sources = Table(
    "document_sources",
    metadata,
    Column("key", Text, primary_key=True),
    Column("tried", Double, nullable=False),
    Column("indexed", Double, nullable=False),  # when it was last read to its end
    Column("error", Text, nullable=False),  # of the last try
    Column("skipped", JSON, nullable=False),  # the reason, by the file's name
)

document_pages = Table(
    "document_pages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("source", ForeignKey(document_sources.c.key, ondelete="CASCADE"), nullable=False),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    UniqueConstraint("source", "name"),
    sqlite_autoincrement=True,
)

passages = Table(
    "passages",
    metadata,
    Column("id", Id, primary_key=True),
    Column("page_id", ForeignKey(document_pages.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("key", Text, nullable=False, index=True),  # what a button carries
    Column("meaning", Text, nullable=False, index=True),  # a hash, the same for passages that have the same vector
    *(Column(name, Text, nullable=False) for name in ("title", "heading", "link", "text")),
    *(Column(name, LargeBinary, nullable=False) for name in ("vector", "terms")),
)

# Events between their arrival and their answer. An answered one keeps only its key, to recognise a repeat.
inbox = Table(
    "inbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("time", Double, nullable=False),
    Column("conversation", Text),
    Column("event", Text),
    Index(
        None,
        "conversation",
        "id",
        sqlite_where=text("conversation IS NOT NULL"),
        postgresql_where=text("conversation IS NOT NULL"),
    ),
)

# Whatever expires. `records.py` declares each kind.
memory = Table(
    "memory",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("expires", Double, nullable=False, index=True),
)

# Single values that last, such as the last version of the intents file.
state = Table(
    "state",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
