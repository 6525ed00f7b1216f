"""/label: by a message's number, in reply to a member's message, or for one's own last message."""

import re
from dataclasses import replace

from adapters.base import Reply
from bot.commands import review
from bot.commands.context import CommandContext
from bot.commands.picking import tag_completions
from bot.commands.registry import command
from bot.errors import Refusal
from bot.people import Role
from bot.store import messages
from bot.store.messages import Message

_NUMBERED = re.compile(r"#?([0-9]{1,18})(?:\s+(.*))?", re.DOTALL)
_REWORDED = re.compile(r"(.*?)(?:\s+(?:--|—)?as\s|\|)(.*)", re.DOTALL)


@command("label", Role.MODERATOR, argument="intent", complete=tag_completions, private=True, on_messages=True)
def label(ctx: CommandContext) -> Reply:
    message, rest = _subject(ctx)
    if not rest:
        return review.card(ctx, review.SINGLE, message.id)
    parts = None if ctx.knowledge.index.find_tag(rest) else _REWORDED.fullmatch(rest)
    tag, rewording = (parts[1].strip(), parts[2].strip().strip('"“”')) if parts else (rest, None)
    message = ctx.app.labeller.label(message.id, tag, ctx.person, rewording, undo_key=review.undo_key(message.id))
    return review.labelled(ctx, review.SINGLE, message)


def _subject(ctx: CommandContext) -> tuple[Message, str]:
    """The message to label, and the rest of the argument."""
    if quoted := ctx.event.quoted:
        if not quoted.text.strip():
            raise Refusal("label.no_text")
        message = ctx.app.labeller.logged(ctx.app.answerer.log_unanswered(quoted))
        ctx.app.answerer.owe_answer(message, replace(quoted, quoted=None))
        return message, ctx.text
    if numbered := _NUMBERED.fullmatch(ctx.text):
        return ctx.app.labeller.logged(int(numbered[1])), (numbered[2] or "").strip()
    with ctx.app.db.read() as connection:
        own = messages.exchange(connection, ctx.person, ctx.event.chat.id, 1)
    # In a group this may be a reply to the bot, and then the caller does not mean their own message.
    if not own or not ctx.text or not ctx.event.chat.private:
        raise Refusal("label.usage")
    return own[0], ctx.text
