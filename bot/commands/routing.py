"""Takes any event to its handler. Access and roles are checked here and nowhere else."""

import difflib
from collections.abc import Sequence

from adapters.base import Event, Reply
from bot.app import Myna
from bot.commands.basics import ask
from bot.commands.call import Call, prompt_key
from bot.commands.registry import COMMANDS, PRESSES, Outcome
from bot.conversation import communities
from bot.conversation.access import is_allowed, is_open, role
from bot.conversation.topic_titles import remember_title
from bot.errors import Refusal
from bot.people import Role
from bot.store import memory
from nlp.text import normalise


def is_plain_question(app: Myna, event: Event) -> bool:
    """Whether `answering.answer` can take the event as it is, together with others."""
    asks = event.kind == "message" or (event.kind == "command" and event.name == "ask")
    may_answer_a_prompt = event.chat.private and role(app, event) > Role.MEMBER
    return asks and bool(event.text.strip()) and not may_answer_a_prompt and is_open(app, event)


def handle(app: Myna, event: Event) -> list[Reply]:
    call = Call(app, event)
    try:
        outcome = _route(call)
    except Refusal as refusal:
        return [_refused(call, refusal)]
    return outcome if isinstance(outcome, list) else [outcome]


def complete(app: Myna, event: Event) -> Sequence[tuple[str, str]]:
    call, entry = Call(app, event), COMMANDS.get(event.name)
    if not entry or not entry.complete or call.role < entry.role or not is_allowed(app, event):
        return []
    return entry.complete(call)[:25]


def _route(call: Call) -> Outcome:
    app, event = call.app, call.event
    if event.kind == "joined":
        return communities.joined(app, event, call.words)
    if event.kind == "moved":
        communities.moved(app, event)
        return []
    if event.kind == "opened":
        remember_title(app.db, event)
        return []
    prompt = _take_prompt(call)
    if event.kind == "command":
        return _command(call)
    if event.kind == "press":
        return _press(call, event.name)
    if prompt and call.text:
        return _answer_prompt(call, prompt)
    return ask(call) if _admit(call, Role.MEMBER, anywhere=False) else []


def _command(call: Call) -> Outcome:
    if entry := COMMANDS.get(call.event.name):
        return entry.handler(call) if _admit(call, entry.role, entry.anywhere) else []
    if not call.event.chat.private:
        return []  # It may be another bot's.
    names = [name for name, entry in COMMANDS.items() if entry.role <= call.role]
    nearest = difflib.get_close_matches(call.event.name, names, n=1)
    raise Refusal("command.unknown", name=call.event.name, nearest=nearest[0] if nearest else "help")


def _press(call: Call, payload: str) -> Outcome:
    name, *arguments = payload.split(":")
    if not (entry := PRESSES.get(name)):
        raise Refusal("button.stale")
    return entry(call, arguments) if _admit(call, entry.role, entry.anywhere) else []


def _answer_prompt(call: Call, payload: str) -> Outcome:
    if normalise(call.text) in call.app.catalogue.cancel_words:
        return Reply(call.words("answer.cancelled"))
    try:
        return _press(call, payload)
    except Refusal as refusal:
        return call.prompt(call.words.refusal(refusal), payload.split(":"))


def _admit(call: Call, needed: Role, anywhere: bool) -> bool:
    """False in a group where the bot keeps quiet. Raises a refusal that the caller should hear."""
    if not anywhere and not is_allowed(call.app, call.event):
        if call.event.chat.private:
            raise Refusal("access.private")
        return False
    if call.role < needed:
        raise Refusal(f"access.{needed.name.lower()}")
    return True


def _take_prompt(call: Call) -> str | None:
    """What the bot was waiting for this person to type. Any command or button of theirs ends the wait."""
    if call.role == Role.MEMBER or (call.event.kind == "message" and not call.event.chat.private):
        return None
    with call.app.db.write() as connection:
        payload: str | None = memory.pop(connection, prompt_key(call.person))
        return payload


def _refused(call: Call, refusal: Refusal) -> Reply:
    return Reply(call.words.refusal(refusal), mode="toast" if call.event.kind == "press" else "post")
