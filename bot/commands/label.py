"""/label: by a message's number, in reply to a member's message, or for one's own last message."""

import re

from adapters.base import Reply
from bot.commands import review
from bot.commands.call import Call
from bot.commands.picking import tag_completions
from bot.commands.registry import command
from bot.conversation.belated import log_unanswered, owe_answer
from bot.errors import Refusal
from bot.people import Role
from bot.store import messages
from bot.store.messages import Message
from bot.teaching import labelling

_NUMBERED = re.compile(r"#?([0-9]{1,18})(?:\s+(.*))?", re.DOTALL)
_REWORDED = re.compile(r"(.*?)(?:\s+(?:--|—)?as\s|\|)(.*)", re.DOTALL)


@command("label", Role.MODERATOR, argument="intent", complete=tag_completions, private=True, on_messages=True)
def label(call: Call) -> Reply:
    message, rest = _subject(call)
    if not rest:
        return review.card(call, review.SINGLE, message.id)
    parts = None if call.knowledge.index.find_tag(rest) else _REWORDED.fullmatch(rest)
    tag, rewording = (parts[1].strip(), parts[2].strip().strip('"“”')) if parts else (rest, None)
    return review.labelled(call, review.SINGLE, labelling.label(call.app, message.id, tag, call.person, rewording))


def _subject(call: Call) -> tuple[Message, str]:
    """The message to label, and the rest of the argument."""
    if quoted := call.event.quoted:
        if not quoted.text.strip():
            raise Refusal("label.no_text")
        message = labelling.logged(call.app, log_unanswered(call.app, quoted))
        owe_answer(call.app, message, quoted)
        return message, call.text
    if numbered := _NUMBERED.fullmatch(call.text):
        return labelling.logged(call.app, int(numbered[1])), (numbered[2] or "").strip()
    with call.app.db.read() as connection:
        own = messages.exchange(connection, call.person, call.event.chat.id, 1)
    # In a group this may be a reply to the bot, and then the caller does not mean their own message.
    if not own or not call.text or not call.event.chat.private:
        raise Refusal("label.usage")
    return own[0], call.text
