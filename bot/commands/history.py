"""The latest changes to the FAQ, and undoing or redoing one."""

from datetime import datetime

from adapters.base import Button, Reply
from adapters.markup import plain
from bot.buttons import PAGE, button, numbered
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.i18n import Words, lines, paragraphs
from bot.people import Role
from bot.store import changes
from bot.store.changes import Change
from bot.teaching import describing, history


@command("history", Role.MODERATOR, private=True)
@press("history", Role.MODERATOR)
def latest(ctx: CommandContext) -> Reply:
    return older(ctx, 0)


@press("older", Role.MODERATOR)
def older(ctx: CommandContext, below: int) -> Reply:
    with ctx.app.db.read() as connection:
        found = changes.latest(connection, PAGE + 1, below)

    def line(change: Change) -> str:
        who = describing.origin(ctx.words, change, ctx.knowledge.roster.moderators.get(change.author) or change.author)
        what = plain(describing.headline(ctx.words, change))
        return f"#{change.id} {datetime.fromtimestamp(change.time):%Y-%m-%d %H:%M} {who}: {what}"

    text, buttons = numbered(found[:PAGE], line, lambda change: ["revert", change.id, 0], width=160)
    more = [button(ctx.words("history.older"), "older", found[PAGE - 1].id)] if found[PAGE:] else []
    heading = ctx.words("history.heading" if found else "history.none")
    return ctx.screen(lines([heading, text]), [*buttons, [*more, button(ctx.words("teach.all"), "browse", 0)]])


@press("revert", Role.MODERATOR)
def undo(ctx: CommandContext, number: int, seen: int) -> Reply:
    """`seen` is the last change that the caller knew of."""
    words, back = ctx.words, button(ctx.words("history.button"), "history")
    change, effect = history.undo(ctx.app.kb, ctx.editor, number, seen)
    told = describing.details(words, effect.revisions), lines(describing.cautions(words, effect))
    if not change:
        go_on = button(words("history.undo_anyway"), "revert", number, effect.version)
        return ctx.screen(paragraphs(words("history.would_undo", id=number), *told), [[go_on, back]])
    ctx.app.trainer.train_if_due()
    redo = button(words("history.redo"), "revert", change.id, change.id)
    return ctx.screen(paragraphs(words("teach.undone"), *told), [[redo, back]])


def undo_button(words: Words, number: int) -> Button:
    return button(words("button.undo"), "revert", number, number)
