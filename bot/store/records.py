"""Records that expire, shared by all processes and kept across a restart. Every kind is declared here.

They are rows of the `memory` table. A record's name and the JSON form of its value are part of the stored format.
"""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, bindparam, delete, or_, select

from adapters.base import BotMessage, Chat, Event, Person, Profile
from bot.people import OPERATOR, join_key, split_person
from bot.store.database import upsert
from bot.store.tables import memory

T = TypeVar("T")

MINUTE, HOUR, DAY = 60, 3600, 24 * 3600

_READ = select(memory.c.key, memory.c.value).where(
    memory.c.key.in_(bindparam("keys", expanding=True)), memory.c.expires > bindparam("now")
)


@dataclass(frozen=True)
class Record(Generic[T]):
    """One kind of record. A kind that has only one record needs no key."""

    name: str
    kind: type[T]
    seconds: float | None = None
    """How long it lasts. None where a setting says so, which its writer then passes."""

    def get(self, connection: Connection, key: str = "") -> T | None:
        return self.get_many(connection, [key]).get(key)

    def get_many(self, connection: Connection, keys: Collection[str]) -> dict[str, T]:
        wanted = {self._stored(key): key for key in keys}
        rows = connection.execute(_READ, {"keys": list(wanted), "now": time.time()})
        return {wanted[row.key]: self._json.validate_python(row.value) for row in rows if row.value is not None}

    def put(
        self, connection: Connection, value: T, key: str = "", *, person: str = "", seconds: float | None = None
    ) -> None:
        """`person` is whom the value is about, so that /forget can erase it."""
        self._write(connection, value, key, person, seconds, None)

    def claim(
        self,
        connection: Connection,
        value: T,
        key: str = "",
        *,
        person: str = "",
        seconds: float | None = None,
        renew: bool = False,
    ) -> bool:
        """Like `put`, but only if nobody holds the key. With `renew`, its holder may take it again."""
        free = memory.c.expires <= time.time()
        return self._write(
            connection, value, key, person, seconds, or_(free, memory.c.person == person) if renew else free
        )

    def pop(self, connection: Connection, key: str = "") -> T | None:
        """Of several processes that ask at once, one gets the value."""
        row = connection.execute(delete(memory).where(memory.c.key == self._stored(key)).returning(memory)).first()
        alive = row is not None and row.expires > time.time() and row.value is not None
        return self._json.validate_python(row.value) if row and alive else None

    def holders(self, connection: Connection, start: str = "") -> dict[str, str]:
        """The person of each key that starts so. Those that expire first lead."""
        wanted = memory.c.key.startswith(f"{self.name}:{start}", autoescape=True), memory.c.expires > time.time()
        rows = connection.execute(select(memory.c.key, memory.c.person).where(*wanted).order_by(memory.c.expires))
        return {row.key.removeprefix(f"{self.name}:"): row.person for row in rows}

    @cached_property
    def _json(self) -> TypeAdapter[T]:
        return TypeAdapter(self.kind)

    def _stored(self, key: str) -> str:
        return f"{self.name}:{key}" if key else self.name

    def _write(
        self,
        connection: Connection,
        value: T,
        key: str,
        person: str,
        seconds: float | None,
        where: ColumnElement[bool] | None,
    ) -> bool:
        seconds = self.seconds if seconds is None else seconds
        assert seconds is not None
        row = {"value": self._json.dump_python(value, mode="json"), "person": person, "expires": time.time() + seconds}
        statement = upsert(connection, memory).values(key=self._stored(key), **row)
        changing = statement.on_conflict_do_update(index_elements=["key"], set_=row, where=where)
        return connection.scalar(changing.returning(memory.c.key)) is not None


@dataclass(frozen=True)
class Dialog:
    """Where one person's conversation in one chat stands."""

    context: str = ""
    tag: str = ""
    """The intent that waits for a slot."""
    asked: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class TopicTitle:
    title: str
    first: str = ""
    """The id of the event that it was joined to."""


class Posted(NamedTuple):
    platform: str
    message: BotMessage


@dataclass(frozen=True)
class Handover:
    """One member's conversation with the moderators. It holds none of the member's words."""

    id: str
    platform: str
    member: Person
    chat: Chat
    language: str
    until: float
    question: int | None
    """The member's last logged message before it."""
    notices: Sequence[Posted] = ()
    answers: Sequence[str] = ()
    """What the moderators have replied."""

    @property
    def person(self) -> str:
        return f"{self.platform}:{self.member.id}"

    @property
    def name(self) -> str:
        return self.member.name or self.member.id

    @property
    def conversation(self) -> str:
        return join_key(self.platform, self.member.id, self.chat.id, self.chat.topic)


class Relayed(NamedTuple):
    """A message to the moderators about a hand-over."""

    handover: str
    posted: Posted


class Pointer(NamedTuple):
    """A list of entries that one person asked for, to send one of them to another."""

    caller: str
    target: Event


class NewIntent(NamedTuple):
    message_ids: list[int]
    patterns: tuple[str, ...]


class AnswerToSave(NamedTuple):
    text: str
    message_id: int | None
    """The question that it answers."""
    title: str


class FormerLabel(NamedTuple):
    message_id: int
    tag: str | None
    rewording: str | None
    set_aside: bool | None


@dataclass(frozen=True)
class QueueState:
    """The live model and the review queue, at the time that some slow work was done on them."""

    model: int | None
    newest: int
    count: int
    time: float = field(compare=False)


class Notice(NamedTuple):
    """News for the admins, kept until a running bot can tell them. With the value `change`, they can undo that."""

    phrase: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Visitor:
    """Someone who may sign in to the dashboard."""

    platform: str
    who: Person
    since: float
    community: str = ""
    """The server whose roles `who` holds."""

    @classmethod
    def of(cls, event: Event) -> Self:
        return cls(event.platform, event.sender, time.time(), event.chat.community)

    @classmethod
    def operator(cls) -> Self:
        platform, user = split_person(OPERATOR)
        return cls(platform, Person(user), time.time())

    @property
    def person(self) -> str:
        return f"{self.platform}:{self.who.id}"


@dataclass(frozen=True)
class Note:
    """What a change in the dashboard did, and where a form is posted to take it back."""

    text: str
    undo: str = ""
    redo: bool = False
    """The change was an undo."""


# Conversations. Each comment gives the key, and the value where its type does not.
DIALOG = Record("dialog", Dialog)  # conversation
DIALOG_BEFORE = Record("before", Dialog, DAY)  # platform:chat:event: the dialog that it found, for a replay
TOPIC_TITLE = Record("title", TopicTitle, DAY)  # conversation; lasts as long as a platform keeps a message for us
COOLDOWN = Record("cooldown", bool)  # place:tag
SHADOW_COOLDOWN = Record("shadow", bool)  # place:tag
HANDOVER = Record("human", str)  # person: their name, while the bot keeps quiet for them
OPEN_HANDOVER = Record("handover", Handover)  # its id
ENDED_HANDOVER = Record("handed", Handover, DAY)  # its id; while its answer can be saved
RELAYED = Record("relayed", Relayed)  # platform:chat:message
POINTER = Record("pointer", Pointer, HOUR)  # a random key
OTHER_PARTS = Record("parts", list[BotMessage], 2 * DAY)  # platform:chat:message; Telegram deletes nothing older
OWED_ANSWER = Record("owed", Event, HOUR)  # message id: the way back to it
MEMBERSHIP = Record("member", bool, 10 * MINUTE)  # person
JOINED = Record("joined", bool, HOUR)  # platform:community

# Moderators' work.
PROMPT = Record("prompt", str, 10 * MINUTE)  # person: the payload that their next message goes to
NEW_INTENT = Record("draft", NewIntent, DAY)  # source:number:person
TAUGHT = Record("taught", tuple[str, str], DAY)  # the question's hash:person; a question and its answer
FORMER_LABEL = Record("relabel", FormerLabel, DAY)  # author:undo key:message id
ANSWER_TO_SAVE = Record("answer", AnswerToSave, HOUR)  # its hash:person
REPLIED_TO = Record("replied", Event, DAY)  # platform:chat:a moderator's reply: the member's message that it answers
READY_SHOWN = Record("ready", list[int], DAY)  # their hash:person: the messages of a list of ready labels
HELD_CARD = Record("card", bool, 10 * MINUTE)  # question
SKIPPED = Record("skip", bool, DAY)  # person:question
TOPIC_SUMMARIES = Record("topics", dict[int, tuple[int, int]], 365 * DAY)  # by topic: its people and central message
UPKEEP = Record("upkeep", QueueState, DAY)  # the work's name

# The dashboard.
LINK_MINUTES = 15
SESSION_SECONDS = 7 * DAY
SIGNIN_LINK = Record("link", Visitor, LINK_MINUTES * MINUTE)  # the token's hash
SESSION = Record("session", Visitor, SESSION_SECONDS)  # the token's hash
JUST_SIGNED_IN = Record("signed_in", bool, 2 * MINUTE)  # the session token's hash
SERVER_ROLES = Record("roles", tuple[str, ...], 30)  # person:community
NOTE = Record("note", Note, MINUTE)  # person
STAFF_NAME = Record("name", str, 365 * DAY)  # person
DASHBOARD_SECONDS = 30
DASHBOARD = Record("dashboard", bool, DASHBOARD_SECONDS)  # its machine and address

# The set-up.
ADMIN_CODE_HOURS = 2
ADMIN_CODE = Record("admin_code", bool, ADMIN_CODE_HOURS * HOUR)  # platform:the code's hash
BOT_PROFILE = Record("profile", Profile, 10 * MINUTE)  # the token's hash

# Training.
TRAINING_STEP = Record("training:step", str, HOUR)
TRAINING_FAILURE = Record("training:failure", str, HOUR)  # the last report's hash: the cause
TRAINING_PAUSE = Record("training_failed", bool, 5 * MINUTE)
TRAINING_FAILURE_TOLD = Record("training_failure_told", bool, DAY)

# Drafting.
DRAFTED_FROM = Record("drafted", dict[int, str], 36_500 * DAY)  # by intent id: its digest when it was last drafted
DRAFT_REPLY = Record("drafting:reply", list[tuple[int, str, str]], 30 * DAY)  # intent id:digest: drafts to be added
DRAFT_NONSENSE = Record("drafting:nonsense", bool, DAY)  # intent id:digest
DRAFTING_NEWS = Record("drafting:news", str, DAY)  # the step of a run, and then its outcome
DRAFTING_PAUSE = Record("drafting:pause", bool, 5 * MINUTE)
DRAFTING_FAILURE_TOLD = Record("drafting:told", bool, DAY)

# Running.
INDEXING_STEP = Record("indexing:step", str, MINUTE)
NOTICE = Record("notice", Notice, 7 * DAY)  # a random key
DIGEST_SENT = Record("digest", bool, 2 * DAY)  # platform:date
SEEN_FILE = Record("faq", bool, 365 * DAY)  # the intents file's hash
REPLACED_FILE = Record("replaced", int, 3650 * DAY)  # the hash of an intents file's backup: the last change before it
BROKEN_FILE_TOLD = Record("broken_file", bool, DAY)  # the intents file's time and size
WRITE_PROBE = Record("written", bool, 1)


def post_notice(connection: Connection, phrase: str, /, **values: object) -> None:
    NOTICE.put(connection, Notice(phrase, values), uuid4().hex)


def erase(connection: Connection, person: str) -> None:
    connection.execute(delete(memory).where(memory.c.person == person))


def expire(connection: Connection) -> None:
    connection.execute(delete(memory).where(memory.c.expires <= time.time()))
