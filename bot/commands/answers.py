"""The buttons under the bot's answers, which count only when the asker presses them."""

from dataclasses import replace

from adapters.base import Reply
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.conversation.answering import load_dialog, save_dialog
from bot.errors import Refusal
from bot.i18n import Words
from bot.knowledge.index import answerable
from bot.people import Role
from bot.store import messages
from bot.store.messages import Message
from bot.store.records import Dialog
from bot.teaching import review
from nlp.faq.intents import Intent
from nlp.language import languages


@press("helped", Role.MEMBER)
def helped(ctx: CommandContext, message_id: int) -> Reply:
    return _rate(ctx, message_id, helped=True)


@press("wrong", Role.MEMBER)
def wrong(ctx: CommandContext, message_id: int) -> Reply:
    return _rate(ctx, message_id, helped=False)


@press("meant", Role.MEMBER)
def meant(ctx: CommandContext, message_id: int, identifier: str) -> list[Reply]:
    message, intent = own_message(ctx, message_id), offered(ctx, identifier)
    if not review.pick(ctx.app.db, message, intent.tag):
        return []
    return [replace(ctx.app.answerer.answer_with(ctx.event, intent, message.text, message.id), mode="replace")]


@press("cancel", Role.MEMBER)
def cancel(ctx: CommandContext) -> Reply:
    with ctx.app.db.write() as connection:
        if not (dialog := load_dialog(connection, ctx.event)).tag:
            raise Refusal("button.stale")
        save_dialog(connection, ctx.app.settings, ctx.event, Dialog(dialog.context))
    return Reply(ctx.words("answer.cancelled"))


def own_message(ctx: CommandContext, message_id: int) -> Message:
    with ctx.app.db.read() as connection:
        message = messages.get(connection, message_id)
    if not message:
        raise Refusal("button.stale")
    if message.person != ctx.person:
        raise Refusal("button.not_yours")
    return message


def offered(ctx: CommandContext, identifier: str) -> Intent:
    """The intent of a member's button, if the bot could have offered it to them."""
    intent = ctx.intent(identifier)
    with ctx.app.db.read() as connection:
        in_context = intent.context_filter in ("", load_dialog(connection, ctx.event).context)
    if not in_context or not answerable(intent, actions=bool(ctx.app.actions)):
        raise Refusal("button.stale")
    return intent


def words_for(ctx: CommandContext, message: Message) -> Words:
    return ctx.app.catalogue.words(languages(message.text, ctx.event.sender.locale))


def _rate(ctx: CommandContext, message_id: int, *, helped: bool) -> Reply:
    message = own_message(ctx, message_id)
    review.rate(ctx.app.db, message, helped=helped)
    return Reply(words_for(ctx, message)("feedback.thanks" if helped else "feedback.sorry"), mode="toast")
