"""/retrain and /rollback."""

import logging

from adapters.base import Reply
from bot.commands.call import Call
from bot.commands.registry import command
from bot.errors import Refusal, UserError
from bot.people import Role
from bot.teaching import trainer, versions
from bot.teaching.reports import describe
from bot.words import lines

log = logging.getLogger(__name__)


@command("retrain", Role.ADMIN, argument="force")
def retrain(call: Call) -> Reply:
    app, event, option = call.app, call.event, call.text.lower().lstrip("-—")
    if option not in ("", "force"):
        raise Refusal("retrain.usage")

    def train() -> None:
        try:
            report = trainer.train_apart(app, call.person, "force" if option else "asked")
            assert report
            log.info("The retrain %s.", f"made model {report.version} live" if report.version else "was refused")
            text = describe(app, report, call.words, private=event.chat.private)
        except UserError as error:
            text = call.words("retrain.failed", cause=str(error))
        app.platforms.send(event.platform, event.chat, Reply(text))

    if not trainer.start(app, train):
        raise Refusal("retrain.busy")
    return Reply(call.words("retrain.started"))


@command("rollback", Role.ADMIN)
def rollback(call: Call) -> Reply:
    done = versions.roll_back(call.app)
    aside = call.words("rollback.set_aside", count=done.set_aside) if done.set_aside else ""
    return Reply(lines([call.words("rollback.done", live=done.live, undone=done.undone), aside]))
