"""/dashboard: a link that signs the caller in."""

from adapters.base import Reply
from bot.commands.context import CommandContext
from bot.commands.registry import command
from bot.dashboard_addresses import any_is_served
from bot.errors import Refusal
from bot.i18n import Markdown
from bot.people import Role
from bot.sessions import issue_link
from bot.store.records import LINK_MINUTES, Visitor


@command("dashboard", Role.MODERATOR, private=True)
def dashboard(ctx: CommandContext) -> Reply:
    if not (site := ctx.app.settings.dashboard.public_url):
        raise Refusal("dashboard.no_url")
    if not any_is_served(ctx.app.db):
        raise Refusal("dashboard.not_served")
    link = Markdown(site + issue_link(ctx.app.db, Visitor.of(ctx.event)))
    return ctx.screen(ctx.words("dashboard.link", link=link, minutes=LINK_MINUTES))
