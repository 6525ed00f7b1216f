"""/draft: wordings from the assistant, or from any chat assistant by copy and paste."""

import logging

from adapters.base import File, Reply
from adapters.markup import escape
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.history import undo_button
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import paragraphs
from bot.knowledge.drafts import in_force
from bot.people import Role
from bot.store import records
from bot.teaching import drafts
from bot.teaching.drafts import Outcome
from nlp import InputError
from nlp.faq.decoding import decode

log = logging.getLogger(__name__)


@command("draft", Role.ADMIN, argument="reply", private=True)
def draft(ctx: CommandContext) -> Reply:
    """Alone it drafts, or hands out the request. With a text or a file, or in reply to one, it reads a reply."""
    if ctx.text.lower().lstrip("-—") == "clear":
        return clear(ctx)
    if ctx.text.lower().lstrip("-—") == "prompt":
        return part(ctx)
    if pasted := _pasted(ctx):
        return _take(ctx, pasted)
    if not ctx.app.settings.assistant.url:
        return part(ctx)
    if ctx.app.drafter.is_drafting():
        with ctx.app.db.read() as connection:
            return ctx.screen(paragraphs(ctx.words("drafts.busy"), escape(records.DRAFTING_NEWS.get(connection) or "")))

    def done(outcome: Outcome) -> None:
        text = drafts.describe(ctx.words, outcome, private=ctx.event.chat.private)
        undo = [[undo_button(ctx.words, outcome.change.id)]] if outcome.change else []
        ctx.app.platforms.send(ctx.event.platform, ctx.event.chat, Reply(text, undo))

    return ctx.screen(ctx.words("drafts.started", count=ctx.app.drafter.start(ctx.editor, done)))


@press("draft_part", Role.ADMIN)
def part(ctx: CommandContext) -> Reply:
    """The request goes as a file, since it is longer than a message. The next part is for what still lacks drafts."""
    if not (requests := drafts.requests(ctx.app.kb)):
        raise Refusal("drafts.none_lack")
    text = ctx.words("drafts.copy", count=len(drafts.lacking(ctx.app.kb)), parts=len(requests))
    asking = ctx.prompt(text, ["draft_reply"], form=ctx.words("drafts.paste"))
    return Reply(asking.text, asking.buttons, "private", files=[File("request.txt", requests[0].encode())])


@press("draft_reply", Role.ADMIN)
def reply(ctx: CommandContext) -> Reply:
    return _take(ctx, _pasted(ctx))


@press("draft_done", Role.ADMIN)
def finish(ctx: CommandContext) -> Reply:
    return ctx.screen(ctx.words("drafts.finished"))


def clear(ctx: CommandContext) -> Reply:
    count = len(list(in_force(ctx.knowledge.stored)))
    if not (change := drafts.remove(ctx.app.kb, ctx.editor)):
        raise Refusal("drafts.none")
    ctx.app.trainer.train_if_due()
    return ctx.screen(ctx.words("drafts.removed", count=count), [[undo_button(ctx.words, change.id)]])


def _take(ctx: CommandContext, pasted: str) -> Reply:
    """It goes on listening, since a chat app cuts a long paste into several messages."""
    outcome = drafts.take_reply(ctx.app.kb, ctx.app.settings.model, ctx.editor, pasted, log.info)
    ctx.app.trainer.train_if_due()
    undo = [undo_button(ctx.words, outcome.change.id)] if outcome.change else []
    if not (count := len(drafts.lacking(ctx.app.kb))):
        more, buttons = ctx.words("drafts.more_or_done"), undo
    else:
        more, buttons = ctx.words("drafts.more", count=count), [button(ctx.words("drafts.next"), "draft_part"), *undo]
    text = paragraphs(drafts.describe(ctx.words, outcome), more)
    return ctx.prompt(
        text, ["draft_reply"], [[*buttons, button(ctx.words("drafts.done"), "draft_done")]], ctx.words("drafts.paste")
    )


def _pasted(ctx: CommandContext) -> str:
    message = ctx.event if ctx.text or ctx.event.attachments else ctx.own_quoted or ctx.event
    if not message.attachments:
        return message.text.strip()
    data = ctx.app.platforms.fetch(message.platform, message.attachments[0], drafts.LONGEST_REPLY)
    if data is None:
        raise Refusal("drafts.no_file")
    try:
        return decode(data, message.attachments[0].name)
    except InputError:
        raise Refusal("drafts.no_file") from None
