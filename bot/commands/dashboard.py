"""/dashboard: a link that signs the caller in."""

from adapters.base import Reply
from bot.commands.call import Call
from bot.commands.registry import command
from bot.dashboard.sessions import LINK_MINUTES, Visitor, issue_link
from bot.errors import Refusal
from bot.people import Role
from bot.words import Markdown


@command("dashboard", Role.MODERATOR, private=True)
def dashboard(call: Call) -> Reply:
    if not (site := call.app.settings.dashboard.public_url):
        raise Refusal("dashboard.no_url")
    link = Markdown(site + issue_link(call.app, Visitor.of(call.event)))
    return call.screen(call.words("dashboard.link", link=link, minutes=LINK_MINUTES))
