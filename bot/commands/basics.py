"""/start, /help, /ask and /id."""

from adapters.base import Reply
from bot.commands.context import CommandContext
from bot.commands.registry import COMMANDS, Question, command, press
from bot.i18n import Markdown, lines, paragraphs
from bot.people import Role


@command("start", Role.MEMBER)
def start(ctx: CommandContext) -> Reply:
    # Someone with nobody above them to ask is probably the operator, who needs their id next.
    listed = ctx.app.settings.platforms.get(ctx.event.platform)
    no_admin = ctx.words("basics.no_admin", id=ctx.event.sender.id) if listed and not listed.admins else ""
    return Reply(paragraphs(ctx.words("basics.start"), no_admin if ctx.event.chat.private else ""))


@command("help", Role.MEMBER)
def help_(ctx: CommandContext) -> Reply:
    def section(role: Role) -> Markdown:
        entries = [
            f"/{name} – {ctx.words(f'command.{name}')}" for name, entry in COMMANDS.items() if entry.role == role
        ]
        return lines([ctx.words(f"basics.help_{role.name.lower()}"), *entries])

    return Reply(paragraphs(*(section(role) for role in Role if role <= ctx.role)))


@command("ask", Role.MEMBER, argument="question", required=True)
def ask(ctx: CommandContext) -> Reply | Question:
    return Question() if ctx.text else Reply(ctx.words("basics.ask_what"))


@command("id", Role.MEMBER, anywhere=True)
def id_(ctx: CommandContext) -> Reply:
    event = ctx.event
    told = [ctx.words("basics.anonymous") if event.sender.anonymous else ctx.words("basics.id", id=event.sender.id)]
    if event.chat.community:
        told.append(ctx.words("basics.community_id", id=event.chat.community))
    return Reply(lines(told))


@press("close", Role.MODERATOR)
def close(ctx: CommandContext) -> Reply:
    return ctx.screen(ctx.words("answer.cancelled"))
