"""Answering a member's message when a moderator labels it in its chat."""

from adapters.base import Event
from bot.app import Myna
from bot.conversation.answering import answer_with, log_entry
from bot.conversation.dialog import Dialog
from bot.conversation.turns import Turn
from bot.knowledge.index import answerable
from bot.store import memory, messages
from bot.store.event_queue import STORED_EVENT
from bot.store.messages import Message

_OWED_FOR = 3600


def log_unanswered(app: Myna, event: Event) -> int:
    """The id of a message that the bot may not have heard before."""
    [guess] = app.knowledge.understand([event.text])
    with app.db.write() as connection:
        [(message_id, _)] = messages.add(
            connection, [log_entry(app, event, "overheard", guess, Turn("silent", Dialog()))]
        )
    return message_id


def owe_answer(app: Myna, message: Message, event: Event) -> None:
    """Keeps the way back to a message while the moderator chooses its intent."""
    with app.db.write() as connection:
        stored = STORED_EVENT.dump_python(event, mode="json")
        memory.put(connection, f"owed:{message.id}", stored, seconds=_OWED_FOR, person=message.person)


def answer_if_owed(app: Myna, message: Message) -> None:
    with app.db.write() as connection:
        stored = memory.pop(connection, f"owed:{message.id}")
    intent = app.knowledge.faq.intents.get(message.label)
    if stored and intent and answerable(intent, actions=bool(app.actions)):
        event = STORED_EVENT.validate_python(stored)
        app.platforms.reply(event, answer_with(app, event, intent, message.text, message.id))
