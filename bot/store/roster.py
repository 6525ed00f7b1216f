"""What admins set from chat: moderators, their chat, and where the bot listens."""

from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from adapters.base import Chat
from bot.people import join_key
from bot.store import state

Listening = Literal["off", "shadow", "on"]


class Roster(BaseModel):
    moderators: dict[str, str] = {}
    """Names by person."""
    moderators_chats: dict[str, Chat] = {}
    """By platform."""
    language: str = ""
    """For what the bot tells the team unasked."""
    digest: bool = False
    listening: dict[str, Listening] = {}
    """By `place_of`."""
    communities: dict[str, str] = {}
    """For each chat in `listening`, its group or server, so that `myna doctor` can ask about it."""
    former_ids: dict[str, str] = {}
    """For a group that the platform gave a new id, its former one, which the config may still list."""

    def present_id(self, community: str) -> str:
        return next((new for new, old in self.former_ids.items() if old == community), community)

    def listening_in(self, platform: str, chat: Chat) -> Listening:
        """A topic or thread with no setting of its own follows its group or channel."""
        outer = place_of(platform, Chat(chat.parent or chat.id))
        return self.listening.get(place_of(platform, chat)) or self.listening.get(outer, "off")


def place_of(platform: str, chat: Chat) -> str:
    return join_key(platform, chat.id, chat.topic)


def load(connection: Connection) -> Roster:
    return Roster.model_validate_json(state.get(connection, "roster") or "{}")


def save(connection: Connection, roster: Roster) -> None:
    state.put(connection, "roster", roster.model_dump_json())
