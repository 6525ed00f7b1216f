"""Handing a member over to the moderators, while the bot keeps quiet."""

from typing import Literal

from adapters.base import Event, Reply
from adapters.markup import plain
from bot.app import Myna
from bot.buttons import button
from bot.conversation.team import tell_moderators
from bot.i18n import lines, shorten
from bot.people import person_of
from bot.store import messages, records

_QUOTED = 4


def hand_over(app: Myna, event: Event, note: str = "") -> Literal["told", "waiting", "nobody"]:
    person, seconds = person_of(event), app.settings.conversation.human_minutes * 60
    with app.db.write() as connection:
        name = event.sender.name or event.sender.id
        if not records.HANDOVER.claim(connection, name, person, person=person, seconds=seconds):
            return "waiting"
        exchange = messages.exchange(connection, person, event.chat.id, _QUOTED)
    words = app.team_words
    place = event.chat.title or words("human.in_group" if event.chat.community else "human.in_private")
    told: list[str] = [
        words("human.notice", name=event.sender.name, id=event.sender.id, platform=event.platform, place=place)
    ]
    for message in exchange:
        told.append(words("human.said", text=shorten(message.text, 300)))
        told.append(words("human.replied", text=shorten(plain(message.reply))) if message.reply else "")
    told.append(words("human.said", text=shorten(note, 500)) if note else "")
    notice = Reply(lines(told), [[button(words("human.release"), "release", event.platform, event.sender.id)]])
    if tell_moderators(app, event.platform, notice, ping=app.settings.conversation.ping_moderators):
        return "told"
    release(app, person)
    return "nobody"


def release(app: Myna, person: str) -> str | None:
    """Returns the person's name, if they were waiting."""
    with app.db.write() as connection:
        return records.HANDOVER.pop(connection, person)


def waiting(app: Myna) -> dict[str, str]:
    """Names by person."""
    with app.db.read() as connection:
        return records.HANDOVER.get_many(connection, records.HANDOVER.holders(connection))
