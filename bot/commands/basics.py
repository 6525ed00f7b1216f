"""/start, /help, /ask and /id."""

from adapters.base import Reply
from bot.commands import pointing, relaying
from bot.commands.context import CommandContext
from bot.commands.registry import COMMANDS, Outcome, Question, command, press
from bot.i18n import Markdown, lines, paragraphs
from bot.people import Role


@command("start", Role.MEMBER)
def start(ctx: CommandContext) -> Reply:
    # Someone with nobody above them to ask is probably the operator, who needs to know how to become admin.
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


@command("ask", Role.MEMBER, argument="question", required=True, on_messages=True)
def ask(ctx: CommandContext) -> Outcome:
    event = ctx.event
    if event.hidden:
        return Reply(ctx.words("pointing.hidden"))
    if (relayed := relaying.from_member(ctx)) is not None:
        return relayed
    if not ctx.app.access.is_heard(event):
        return []  # It was heard only for a hand-over, which has ended since.
    if ctx.text or event.attachments:
        return Question()
    return pointing.answer_quoted(ctx, event.quoted) if event.quoted else Reply(ctx.words("basics.ask_what"))


@press("say", Role.MEMBER)
def say(ctx: CommandContext) -> Outcome:
    """What is typed into a form reaches the bot even where the platform hides ordinary messages from it."""
    return ask(ctx)


@command("id", Role.MEMBER, anywhere=True)
def id_(ctx: CommandContext) -> Reply:
    event = ctx.event
    told = [ctx.words("basics.anonymous") if event.sender.anonymous else ctx.words("basics.id", id=event.sender.id)]
    if event.chat.community:
        told.append(ctx.words("basics.community_id", id=event.chat.community))
    if (channel := event.chat.parent or event.chat.id) != event.chat.community and not event.chat.private:
        told.append(ctx.words("limits.channel_id", id=channel))
    return Reply(lines(told))


@press("close", Role.MODERATOR)
def close(ctx: CommandContext) -> Reply:
    return ctx.screen(ctx.words("answer.cancelled"))
