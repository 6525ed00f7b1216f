"""/mod."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapters.base import Chat, Event, Reply
from bot import sessions
from bot.commands.context import CommandContext
from bot.commands.registry import command
from bot.conversation.team import role_to_ping
from bot.errors import Refusal
from bot.i18n import lines, paragraphs
from bot.people import Role, person_named, person_of, split_person
from bot.store import roster
from bot.store.roster import Roster


@command("mod", Role.ADMIN, argument="action")
def mod(ctx: CommandContext) -> Reply:
    action, _, rest = ctx.text.partition(" ")
    match action.lower(), rest.strip().lower():
        case "add", _:
            return _add(ctx, person_named(ctx.event, rest))
        case "remove", _:
            return _remove(ctx, person_named(ctx.event, rest))
        case "here" | "chat", "":
            return _meet_here(ctx)
        case "digest", "on" | "off" as switch:
            return _digest(ctx, on=switch == "on")
    return Reply(paragraphs(_overview(ctx), ctx.words("mod.usage")))


def _add(ctx: CommandContext, person: str) -> Reply:
    quoted = ctx.event.quoted
    name = quoted.sender.name if quoted and person == person_of(quoted) else ""
    if person not in ctx.knowledge.roster.moderators:
        sessions.sign_out_everywhere(ctx.app.db, person)  # A session from an earlier time in office stays dead.
    with editing_roster(ctx) as team:
        team.moderators[person] = name
    return Reply(ctx.words("mod.added", name=name or person))


def _remove(ctx: CommandContext, person: str) -> Reply:
    with editing_roster(ctx) as team:
        name = team.moderators.pop(person, None)
    platform, user = split_person(person)
    listed = ctx.app.settings.platforms[platform]
    if user in listed.moderators or user in listed.admins:
        raise Refusal("mod.in_config", name=person)
    return Reply(ctx.words("mod.not_one" if name is None else "mod.removed", name=name or person))


def _meet_here(ctx: CommandContext) -> Reply:
    if ctx.event.platform not in ctx.app.settings.platforms:
        raise Refusal("listen.where")
    warnings = check_rights(ctx, ctx.event, role=role_to_ping(ctx.app.settings, ctx.event.platform))
    with editing_roster(ctx) as team:
        team.moderators_chats[ctx.event.platform] = ctx.event.chat
        team.language = ctx.words.language
    return Reply(paragraphs(ctx.words("mod.here"), *warnings))


def _digest(ctx: CommandContext, *, on: bool) -> Reply:
    if on and not ctx.knowledge.roster.moderators_chats:
        raise Refusal("mod.no_chat")
    with editing_roster(ctx) as team:
        team.digest = on
    return Reply(ctx.words("mod.digest_on" if on else "mod.digest_off"))


def _overview(ctx: CommandContext) -> str:
    platforms = ctx.app.settings.platforms.items()
    people = {f"{name}:{user}": "" for name, listed in platforms for user in listed.moderators}
    people |= ctx.knowledge.roster.moderators
    entries = [ctx.words("mod.entry", name=f"{name} ({person})" if name else person) for person, name in people.items()]
    return lines([ctx.words("mod.list"), *entries]) if entries else ctx.words("mod.none")


def check_rights(ctx: CommandContext, where: Chat | Event, *, writes: bool = True, role: str = "") -> list[str]:
    """Refuses a chat where the bot cannot do its work, and returns warnings of what it can do only in part.

    A slash command reaches the bot even from a channel that it may neither see nor write in.
    """
    may = ctx.app.platforms.access(ctx.event.platform, where, role)
    if not may.read or (writes and not may.write):
        raise Refusal("rights.no_write" if may.read else "rights.no_read")
    lacking = {"rights.no_attach": writes and not may.attach, "rights.no_ping": role and not may.ping}
    return [ctx.words(phrase) for phrase, lacks in lacking.items() if lacks]


@contextmanager
def editing_roster(ctx: CommandContext) -> Iterator[Roster]:
    with ctx.app.kb.changing() as connection:
        team = roster.load(connection)
        yield team
        roster.save(connection, team)
