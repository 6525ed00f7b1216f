"""A message that holds an admin code. It is never a question, so it stays out of the log."""

from adapters.base import Reply
from bot import admin_codes
from bot.commands.context import CommandContext
from bot.errors import Refusal, UserError
from bot.people import Role
from nlp.errors import InputError


def become_admin(ctx: CommandContext, code: str) -> Reply:
    app, event = ctx.app, ctx.event
    if ctx.role == Role.ADMIN or event.sender.anonymous:
        admin_codes.withdraw(app.db, event.platform, code)  # Others may have seen it.
        raise Refusal("admin_code.already" if ctx.role == Role.ADMIN else "admin_code.anonymous")
    try:
        admin_codes.redeem(app.db, app.settings, event.platform, event.sender.id, code)
    except (UserError, InputError):
        raise Refusal("config.unwritable") from None
    return Reply(ctx.words("admin_code.done"))
