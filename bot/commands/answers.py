"""The buttons under the bot's answers, which count only when the asker presses them."""

from dataclasses import replace

from adapters.base import Reply
from bot.commands.call import Call
from bot.commands.registry import press
from bot.conversation import feedback
from bot.conversation.answering import answer_with
from bot.conversation.dialog import Dialog, load_dialog, save_dialog
from bot.errors import Refusal
from bot.knowledge.index import answerable
from bot.people import Role
from bot.store import messages
from bot.store.messages import Message
from bot.words import Words
from nlp.faq.intents import Intent
from nlp.language import languages


@press("helped", Role.MEMBER)
def helped(call: Call, message_id: int) -> Reply:
    return _rate(call, message_id, helped=True)


@press("wrong", Role.MEMBER)
def wrong(call: Call, message_id: int) -> Reply:
    return _rate(call, message_id, helped=False)


@press("meant", Role.MEMBER)
def meant(call: Call, message_id: int, identifier: str) -> list[Reply]:
    message, intent = own_message(call, message_id), offered(call, identifier)
    if not feedback.pick(call.app, message, intent.tag):
        return []
    return [replace(answer_with(call.app, call.event, intent, message.text, message.id), mode="replace")]


@press("cancel", Role.MEMBER)
def cancel(call: Call) -> Reply:
    with call.app.db.write() as connection:
        if not (dialog := load_dialog(connection, call.event)).tag:
            raise Refusal("button.stale")
        save_dialog(connection, call.app.settings, call.event, Dialog(dialog.context))
    return Reply(call.words("answer.cancelled"))


def own_message(call: Call, message_id: int) -> Message:
    with call.app.db.read() as connection:
        message = messages.get(connection, message_id)
    if not message:
        raise Refusal("button.stale")
    if message.person != call.person:
        raise Refusal("button.not_yours")
    return message


def offered(call: Call, identifier: str) -> Intent:
    """The intent of a member's button, if the bot could have offered it to them."""
    intent = call.intent(identifier)
    with call.app.db.read() as connection:
        in_context = intent.context_filter in ("", load_dialog(connection, call.event).context)
    if not in_context or not answerable(intent, actions=bool(call.app.actions)):
        raise Refusal("button.stale")
    return intent


def words_for(call: Call, message: Message) -> Words:
    return call.app.catalogue.words(languages(message.text, call.event.sender.locale))


def _rate(call: Call, message_id: int, *, helped: bool) -> Reply:
    message = own_message(call, message_id)
    feedback.rate(call.app, message, helped=helped)
    return Reply(words_for(call, message)("feedback.thanks" if helped else "feedback.sorry"), mode="toast")
