"""Answering a member's message when a moderator labels it in its chat."""

from adapters.base import Event
from bot.app import Myna
from bot.conversation.answering import answer_with, log_entry
from bot.conversation.turns import Turn
from bot.knowledge.index import answerable
from bot.store import messages, records
from bot.store.messages import Message
from bot.store.records import Dialog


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
        records.OWED_ANSWER.put(connection, event, str(message.id), person=message.person)


def answer_if_owed(app: Myna, message: Message) -> None:
    with app.db.write() as connection:
        event = records.OWED_ANSWER.pop(connection, str(message.id))
    intent = app.knowledge.faq.intents.get(message.label)
    if event and intent and answerable(intent, actions=bool(app.actions)):
        app.platforms.reply(event, answer_with(app, event, intent, message.text, message.id))
