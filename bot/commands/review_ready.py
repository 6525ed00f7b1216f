"""Ready labels in /review: questions whose askers picked a suggestion, and then said that it helped."""

from adapters.base import Reply
from bot.buttons import PAGE, button, numbered
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.i18n import lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store import records
from bot.store.messages import Message


def ready_list(ctx: CommandContext, note: str = "", undo: str = "") -> Reply:
    words, ready = ctx.words, ctx.app.review.ready(ctx.person)
    shown, onward = ready[:PAGE], [button(words("review.button"), "next")]
    onward += [button(words("button.undo"), "ready_undo", undo)] if undo else []
    if not shown:
        return ctx.screen(note or words("ready.none"), [onward])

    def line(message: Message) -> str:
        title = ctx.knowledge.faq.intents[message.picked].title_in(ctx.languages)
        text = message.text.replace("\n", " – ", 1)  # The first line of a post is its title.
        return f"{shorten(text, 90)} → {shorten(title or message.picked, 45)}"

    # Only what was shown is accepted, whatever has become ready since.
    ids = [message.id for message in shown]
    ctx.remember(records.READY_SHOWN, key := short_id(str(ids)), ids)
    listing, rows = numbered(shown, line, lambda message: ["card", "queue", message.id], width=140)
    more = words("list.more", count=len(ready) - PAGE) if ready[PAGE:] else ""
    text = paragraphs(note, lines([words("ready.heading"), listing, more]), words("ready.how"))
    return ctx.screen(text, [[button(words("ready.accept", count=len(ids)), "ready_accept", key)], *rows, onward])


@press("ready_accept", Role.MODERATOR)
def accept(ctx: CommandContext, key: str) -> Reply:
    count = ctx.app.labeller.accept(ctx.recall(records.READY_SHOWN, key), ctx.person, undo_key=f"ready-{key}")
    return ready_list(ctx, ctx.words("ready.accepted", count=count), key)


@press("ready_undo", Role.MODERATOR)
def undo(ctx: CommandContext, key: str) -> Reply:
    ctx.app.labeller.undo(ctx.person, f"ready-{key}")
    return ready_list(ctx, ctx.words("teach.undone"))
