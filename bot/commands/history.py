"""The latest changes to the FAQ, and undoing one."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row

from adapters.base import Reply
from adapters.markup import plain
from bot.buttons import PAGE, button, numbered
from bot.commands.call import Call
from bot.commands.registry import press
from bot.people import Role
from bot.store import edits
from bot.teaching import editing
from bot.teaching.trainer import train_if_due
from bot.words import lines, paragraphs


@press("history", Role.MODERATOR)
def history(call: Call) -> Reply:
    return _listing(call, "")


@press("undo", Role.MODERATOR)
def undo(call: Call, change: int) -> Reply:
    editing.undo(call.app, change)
    train_if_due(call.app)
    return _listing(call, call.words("teach.undone"))


def _listing(call: Call, note: str) -> Reply:
    with call.app.db.read() as connection:
        rows = edits.history(connection, 10 * PAGE)
    # The first edit of a change says what it was.
    changes = list({row.change: row for row in rows if row.state == "active"}.values())[:PAGE]

    def line(row: Row[Any]) -> str:
        author = call.knowledge.roster.moderators.get(row.author) or row.author
        what = plain(call.words(f"history.{row.kind}", tag=row.tag))
        return f"{datetime.fromtimestamp(row.time):%Y-%m-%d %H:%M} {author}: {what}"

    text, buttons = numbered(changes, line, lambda row: ["undo", row.change])
    heading = call.words("history.heading" if changes else "history.none")
    return call.screen(
        paragraphs(note, lines([heading, text])), [*buttons, [button(call.words("teach.all"), "browse", 0)]]
    )
