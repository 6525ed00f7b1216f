"""Where one person's conversation in one chat stands. It expires, and survives a restart."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection

from adapters.base import Event
from bot.people import conversation_of, person_of
from bot.settings import Settings
from bot.store import memory


@dataclass(frozen=True)
class Dialog:
    context: str = ""
    tag: str = ""
    """The intent that waits for a slot."""
    asked: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)


def dialog_key(event: Event) -> str:
    return f"dialog:{conversation_of(event)}"


def load_dialog(connection: Connection, event: Event) -> Dialog:
    return Dialog(**memory.get(connection, dialog_key(event)) or {})


def save_dialog(connection: Connection, settings: Settings, event: Event, dialog: Dialog) -> None:
    seconds = settings.conversation.context_minutes * 60
    memory.put(connection, dialog_key(event), asdict(dialog), seconds=seconds, person=person_of(event))
