"""The buttons under the bot's answers, as the asker presses them, and what may be offered where."""

from dataclasses import replace

from adapters.base import Event, Reply
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.conversation.answering import load_dialog, save_dialog
from bot.errors import Refusal
from bot.i18n import Words
from bot.people import Role, person_of
from bot.store import messages
from bot.store.messages import Message
from bot.store.records import Dialog
from bot.teaching import review
from nlp.faq.intents import Intent
from nlp.language import languages


@press("helped", Role.MEMBER)
def helped(ctx: CommandContext, message_id: int) -> Reply:
    return rate(ctx, message_id, helped=True)


@press("cancel", Role.MEMBER)
def cancel(ctx: CommandContext) -> Reply:
    with ctx.app.db.write() as connection:
        for event in identities(ctx):
            if (dialog := load_dialog(connection, event)).tag:
                save_dialog(connection, ctx.app.settings, event, Dialog(dialog.context))
                return Reply(ctx.words("answer.cancelled"))
    raise Refusal("button.stale")


def pick(ctx: CommandContext, message_id: int, identifier: str) -> list[Reply]:
    asker, message = asker_of(ctx, message_id)
    intent = offered(asker, identifier)
    if not review.pick(ctx.app.db, message, intent.tag):
        return []
    return [replace(ctx.app.answerer.answer_with(asker.event, intent, message.text, message.id), mode="replace")]


def rate(ctx: CommandContext, message_id: int, *, helped: bool) -> Reply:
    message = own_message(ctx, message_id)
    review.rate(ctx.app.db, message, helped=helped)
    return Reply(words_for(ctx, message)("feedback.thanks" if helped else "feedback.sorry"), mode="toast")


def identities(ctx: CommandContext) -> list[Event]:
    """A press as its sender's. An anonymous admin presses under their own name, but writes under the group's."""
    event = ctx.event
    return [event, replace(event, sender=event.alias)] if event.alias else [event]


def logged(ctx: CommandContext, message_id: int) -> Message:
    with ctx.app.db.read() as connection:
        message = messages.get(connection, message_id)
    if not message:
        raise Refusal("button.stale")
    return message


def is_own(ctx: CommandContext, person: str) -> bool:
    return any(person_of(event) == person for event in identities(ctx))


def asker_of(ctx: CommandContext, message_id: int) -> tuple[CommandContext, Message]:
    """A logged message, and the presser as the one who wrote it. Anyone else is refused."""
    message = logged(ctx, message_id)
    if not (event := next((each for each in identities(ctx) if person_of(each) == message.person), None)):
        raise Refusal("button.not_yours")
    return replace(ctx, event=event), message


def own_message(ctx: CommandContext, message_id: int) -> Message:
    return asker_of(ctx, message_id)[1]


def dialog_of(ctx: CommandContext) -> Dialog:
    with ctx.app.db.read() as connection:
        return load_dialog(connection, ctx.event)


def on_offer(ctx: CommandContext, intents: list[Intent]) -> list[Intent]:
    """Those that the bot can answer with, here and today."""
    chooser = ctx.app.answerer.chooser(ctx.event, ())
    return [intent for intent in intents if chooser.intent(intent.tag)]


def offered(ctx: CommandContext, identifier: str) -> Intent:
    """The intent of a member's button, if the bot could have offered it to them."""
    intent = ctx.intent(identifier)
    if intent.context_filter not in ("", dialog_of(ctx).context) or not on_offer(ctx, [intent]):
        raise Refusal("button.stale")
    return intent


def listed(ctx: CommandContext, query: str = "") -> list[Intent]:
    """The entries that members can browse here, or those of them that a search finds."""
    intents = ctx.knowledge.search(query) if query else ctx.knowledge.faq.intents.values()
    entries = (intent for intent in intents if not intent.small_talk and not intent.context_filter)
    return on_offer(ctx, [intent for intent in entries if intent.title or intent.patterns])


def words_for(ctx: CommandContext, message: Message) -> Words:
    return ctx.app.catalogue.words(languages(message.text, ctx.event.sender.locale))
