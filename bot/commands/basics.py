"""/start, /help, /ask and /id."""

from adapters.base import Reply
from bot.commands.call import Call
from bot.commands.registry import COMMANDS, command, press
from bot.conversation.answering import answer
from bot.people import Role
from bot.words import Markdown, lines, paragraphs


@command("start", Role.MEMBER)
def start(call: Call) -> Reply:
    # Someone with nobody above them to ask is probably the operator, who needs their id next.
    listed = call.app.settings.platforms.get(call.event.platform)
    no_admin = call.words("basics.no_admin", id=call.event.sender.id) if listed and not listed.admins else ""
    return Reply(paragraphs(call.words("basics.start"), no_admin if call.event.chat.private else ""))


@command("help", Role.MEMBER)
def help_(call: Call) -> Reply:
    def section(role: Role) -> Markdown:
        entries = [
            f"/{name} – {call.words(f'command.{name}')}" for name, entry in COMMANDS.items() if entry.role == role
        ]
        return lines([call.words(f"basics.help_{role.name.lower()}"), *entries])

    return Reply(paragraphs(*(section(role) for role in Role if role <= call.role)))


@command("ask", Role.MEMBER, argument="question", required=True)
def ask(call: Call) -> list[Reply]:
    if not call.text:
        return [Reply(call.words("basics.ask_what"))]
    [replies] = answer(call.app, [call.event])
    return replies() if callable(replies) else replies


@command("id", Role.MEMBER, anywhere=True)
def id_(call: Call) -> Reply:
    event = call.event
    told = [call.words("basics.anonymous") if event.sender.anonymous else call.words("basics.id", id=event.sender.id)]
    if event.chat.community:
        told.append(call.words("basics.community_id", id=event.chat.community))
    return Reply(lines(told))


@press("close", Role.MODERATOR)
def close(call: Call) -> Reply:
    return call.screen(call.words("answer.cancelled"))
