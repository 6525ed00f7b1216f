"""What a command's or a button's handler is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from adapters.base import Event, Reply
from adapters.registry import PLATFORMS
from bot.app import Myna
from bot.buttons import Rows, button
from bot.errors import Refusal
from bot.i18n import Words
from bot.knowledge.snapshot import Knowledge
from bot.people import Role, person_of
from bot.store import records
from bot.store.changes import Editor
from bot.store.records import Record
from nlp.faq.intents import Intent
from nlp.language import languages

T = TypeVar("T")


@dataclass(frozen=True)
class CommandContext:
    app: Myna
    event: Event

    @property
    def text(self) -> str:
        """A command's argument, or what was typed in answer to a prompt."""
        return self.event.text.strip()

    @property
    def person(self) -> str:
        return person_of(self.event)

    @property
    def editor(self) -> Editor:
        return Editor(self.person, "chat")

    @property
    def role(self) -> Role:
        return self.app.access.role(self.event)

    @property
    def own_quoted(self) -> Event | None:
        """The message that this one replies to, if the caller wrote it. A member's words and files are theirs."""
        quoted = self.event.quoted
        is_own = quoted and quoted.sender.id == self.event.sender.id
        return quoted if quoted and is_own and not (quoted.sender.anonymous or quoted.forwarded) else None

    @property
    def knowledge(self) -> Knowledge:
        return self.app.kb.current

    @cached_property
    def languages(self) -> Sequence[str]:
        """Arguments are ids and tags more often than prose, so the client's locale comes first."""
        locale = self.event.sender.locale
        return languages("", locale) or [self.knowledge.roster.language]

    @cached_property
    def words(self) -> Words:
        return self.app.catalogue.words(self.languages)

    def intent(self, identifier: str) -> Intent:
        """The intent that a button stands for."""
        if not (intent := self.knowledge.faq.intents.get(self.knowledge.index.tag_of_id(identifier))):
            raise Refusal("teach.gone")
        return intent

    def screen(self, text: str, buttons: Rows = ()) -> Reply:
        """A message for the caller alone, which takes the place of the one whose button they pressed."""
        return Reply(text, [row for row in buttons if row], "replace" if self.event.kind == "press" else "private")

    def prompt(self, text: str, then: Sequence[object], buttons: Rows = (), form: str = "") -> Reply:
        """Asks for text. It reaches the button handler `then` from a form, or as the caller's next private message."""
        write = button(form or self.words("button.write"), *map(str, then), form=True)
        # Where this screen is shown in the group, a later private message is no answer to it.
        if self.event.chat.private or not PLATFORMS[self.event.platform].ephemeral_replies:
            with self.app.db.write() as connection:
                records.PROMPT.put(connection, write.payload, self.person, person=self.person)
        return self.screen(text, [*(buttons or [[button(self.words("button.cancel"), "close")]]), [write]])

    def remember(self, record: Record[T], key: str, value: T) -> None:
        """Keeps what is too long for a button's payload, for the next steps of this person's task."""
        with self.app.db.write() as connection:
            record.put(connection, value, f"{key}:{self.person}", person=self.person)

    def recall(self, record: Record[T], key: str) -> T:
        with self.app.db.read() as connection:
            if (value := record.get(connection, f"{key}:{self.person}")) is None:
                raise Refusal("button.stale")
            return value

    def discard(self, record: Record[T], key: str) -> None:
        with self.app.db.write() as connection:
            record.pop(connection, f"{key}:{self.person}")
