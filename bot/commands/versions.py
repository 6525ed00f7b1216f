"""/retrain and /rollback."""

import logging

from adapters.base import Reply
from bot.commands.context import CommandContext
from bot.commands.history import undo_button
from bot.commands.registry import command
from bot.errors import Refusal, UserError
from bot.i18n import lines
from bot.people import Role
from bot.training.reports import describe

log = logging.getLogger(__name__)


@command("retrain", Role.ADMIN, argument="force")
def retrain(ctx: CommandContext) -> Reply:
    app, event, option = ctx.app, ctx.event, ctx.text.lower().lstrip("-—")
    if option not in ("", "force"):
        raise Refusal("retrain.usage")

    def train() -> None:
        undo = []
        try:
            report = app.trainer.train_apart(ctx.person, "force" if option else "asked")
            assert report
            log.info("The retrain %s.", f"made model {report.version} live" if report.version else "was refused")
            text = describe(app.db, report, ctx.words, private=event.chat.private)
            undo = [[undo_button(ctx.words, report.change)]] if report.change else []
        except UserError as error:
            text = ctx.words("retrain.failed", cause=str(error))
        app.platforms.send(event.platform, event.chat, Reply(text, undo))

    if not app.trainer.start(train):
        raise Refusal("retrain.busy")
    return Reply(ctx.words("retrain.started"))


@command("rollback", Role.ADMIN)
def rollback(ctx: CommandContext) -> Reply:
    done = ctx.app.trainer.roll_back()
    aside = ctx.words("rollback.set_aside", count=done.set_aside) if done.set_aside else ""
    return Reply(lines([ctx.words("rollback.done", live=done.live, undone=done.undone), aside]))
