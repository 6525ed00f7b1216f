"""Takes any event to its handler. Access and roles are checked here and nowhere else."""

import difflib
from collections.abc import Sequence

from adapters.base import Event, Reply
from bot import admin_codes
from bot.app import Myna
from bot.commands import relaying
from bot.commands.basics import ask
from bot.commands.context import CommandContext
from bot.commands.registry import COMMANDS, PRESSES, Outcome, Question
from bot.conversation import communities, team_answers
from bot.conversation.access import Access
from bot.errors import Refusal, UserError
from bot.people import Role, split_key
from bot.store import records
from nlp import InputError
from nlp.text import normalise


def is_plain_question(access: Access, event: Event) -> bool:
    """Whether `handle` would only call it a `Question`, so that it can be batched with others at once."""
    if admin_codes.code_in(event.text):
        return False
    asks = event.kind == "message" or (event.kind == "command" and event.name == "ask")
    # It may answer a prompt, or be a moderator's reply in a hand-over or to a member.
    from_staff = (event.chat.private or event.bot_message or not event.addressed) and access.role(event) > Role.MEMBER
    relayed = access.is_relayed(event) or (event.bot_message and access.in_moderators_chat(event))
    return asks and bool(event.text.strip()) and not from_staff and not relayed and access.is_open(event)


def handle(app: Myna, event: Event) -> list[Reply] | Question:
    ctx = CommandContext(app, event)
    try:
        outcome = _route(ctx)
    except Refusal as refusal:
        return [_refused(ctx, refusal)]
    return [outcome] if isinstance(outcome, Reply) else outcome


def complete(app: Myna, event: Event) -> Sequence[tuple[str, str]]:
    ctx, entry = CommandContext(app, event), COMMANDS.get(event.name)
    if not entry or not entry.complete or ctx.role < entry.role or not app.access.is_allowed(event):
        return []
    return entry.complete(ctx)[:25]


def _route(ctx: CommandContext) -> Outcome:
    app, event = ctx.app, ctx.event
    if event.kind == "joined":
        return communities.joined(app.db, app.platforms, app.access, event, ctx.words)
    if event.kind == "moved":
        communities.moved(app.kb, event)
        return []
    if event.kind == "opened":
        communities.remember_title(app.db, event)
        return []
    if code := admin_codes.code_in(event.text):
        return _become_admin(ctx, code)
    prompt = _take_prompt(ctx)
    if event.kind == "command":
        return _command(ctx)
    if event.kind == "press":
        return _press(ctx, event.name)
    if (relayed := relaying.from_moderator(ctx)) is not None:
        return relayed
    if not event.addressed and ctx.role > Role.MEMBER and not app.access.is_relayed(event):
        team_answers.overhear(app.kb, app.access, app.answerer, event)
        return []
    if prompt and (ctx.text or event.attachments):
        return _answer_prompt(ctx, prompt)
    return ask(ctx) if _admit(ctx, Role.MEMBER, anywhere=False) else []


def _command(ctx: CommandContext) -> Outcome:
    if entry := COMMANDS.get(ctx.event.name):
        return entry.handler(ctx) if _admit(ctx, entry.role, entry.anywhere) else []
    if not ctx.event.chat.private:
        return []  # It may be another bot's.
    names = [name for name, entry in COMMANDS.items() if entry.role <= ctx.role]
    nearest = difflib.get_close_matches(ctx.event.name, names, n=1)
    raise Refusal("command.unknown", name=ctx.event.name, nearest=nearest[0] if nearest else "help")


def _press(ctx: CommandContext, payload: str) -> Outcome:
    name, *arguments = split_key(payload)
    if not (entry := PRESSES.get(name)):
        raise Refusal("button.stale")
    return entry(ctx, arguments) if _admit(ctx, entry.role, entry.anywhere) else []


def _become_admin(ctx: CommandContext, code: str) -> Reply:
    """A message that holds an admin code is never a question, so it stays out of the log."""
    app, event = ctx.app, ctx.event
    if ctx.role == Role.ADMIN or event.sender.anonymous:
        admin_codes.withdraw(app.db, event.platform, code)  # Others may have seen it.
        raise Refusal("admin_code.already" if ctx.role == Role.ADMIN else "admin_code.anonymous")
    try:
        admin_codes.redeem(app.db, app.settings, event.platform, event.sender.id, code)
    except (UserError, InputError):
        raise Refusal("config.unwritable") from None
    return Reply(ctx.words("admin_code.done"))


def _answer_prompt(ctx: CommandContext, payload: str) -> Outcome:
    if normalise(ctx.text) in ctx.app.catalogue.cancel_words:
        return Reply(ctx.words("answer.cancelled"))
    try:
        return _press(ctx, payload)
    except Refusal as refusal:
        return ctx.prompt(ctx.words.refusal(refusal), split_key(payload))


def _admit(ctx: CommandContext, needed: Role, anywhere: bool) -> bool:
    """False in a group where the bot keeps quiet. Raises a refusal that the caller should hear."""
    if not anywhere and not ctx.app.access.is_allowed(ctx.event):
        if ctx.event.chat.private:
            raise Refusal("access.private")
        return False
    if ctx.role < needed:
        raise Refusal(f"access.{needed.name.lower()}")
    return True


def _take_prompt(ctx: CommandContext) -> str | None:
    """What the bot was waiting for this person to type. Any command or button of theirs ends the wait."""
    if ctx.role == Role.MEMBER or (ctx.event.kind == "message" and not ctx.event.chat.private):
        return None
    with ctx.app.db.write() as connection:
        if name := ctx.event.sender.name:  # So that the dashboard can say who did what.
            records.STAFF_NAME.put(connection, name, ctx.person, person=ctx.person)
        return records.PROMPT.pop(connection, ctx.person)


def _refused(ctx: CommandContext, refusal: Refusal) -> Reply:
    return Reply(ctx.words.refusal(refusal), mode="toast" if ctx.event.kind == "press" else "post")
