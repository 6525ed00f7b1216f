"""The latest changes to the FAQ, and undoing one."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from adapters.base import Reply
from adapters.markup import plain
from bot.buttons import PAGE, button, numbered
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.i18n import lines, paragraphs
from bot.people import Role
from bot.store import edits
from bot.teaching import editing


@press("history", Role.MODERATOR)
def history(ctx: CommandContext) -> Reply:
    return _listing(ctx, "")


@press("undo", Role.MODERATOR)
def undo(ctx: CommandContext, change: int) -> Reply:
    editing.undo(ctx.app.kb, change)
    ctx.app.trainer.train_if_due()
    return _listing(ctx, ctx.words("teach.undone"))


def _listing(ctx: CommandContext, note: str) -> Reply:
    with ctx.app.db.read() as connection:
        rows = edits.history(connection, 10 * PAGE)
    # The first edit of a change says what it was.
    changes = list({row.change: row for row in rows if row.state == "active"}.values())[:PAGE]

    def line(row: Row[Any]) -> str:
        author = ctx.knowledge.roster.moderators.get(row.author) or row.author
        what = plain(ctx.words(f"history.{row.kind}", tag=row.tag))
        return f"{datetime.fromtimestamp(row.time):%Y-%m-%d %H:%M} {author}: {what}"

    text, buttons = numbered(changes, line, lambda row: ["undo", row.change])
    heading = ctx.words("history.heading" if changes else "history.none")
    return ctx.screen(
        paragraphs(note, lines([heading, text])), [*buttons, [button(ctx.words("teach.all"), "browse", 0)]]
    )
