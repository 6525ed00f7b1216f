"""/mod."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapters.base import Reply
from bot.commands.call import Call
from bot.commands.registry import command
from bot.errors import Refusal
from bot.people import Role, person_named
from bot.store import roster
from bot.store.roster import Roster
from bot.words import lines, paragraphs


@command("mod", Role.ADMIN, argument="action")
def mod(call: Call) -> Reply:
    action, _, rest = call.text.partition(" ")
    match action.lower(), rest.strip().lower():
        case "add", _:
            return _add(call, person_named(call.event, rest))
        case "remove", _:
            return _remove(call, person_named(call.event, rest))
        case "here" | "chat", "":
            return _meet_here(call)
        case "digest", "on" | "off" as switch:
            return _digest(call, on=switch == "on")
    return Reply(paragraphs(_overview(call), call.words("mod.usage")))


def _add(call: Call, person: str) -> Reply:
    quoted = call.event.quoted
    name = quoted.sender.name if quoted and person.endswith(f":{quoted.sender.id}") else ""
    with editing_roster(call) as team:
        team.moderators[person] = name
    return Reply(call.words("mod.added", name=name or person))


def _remove(call: Call, person: str) -> Reply:
    with editing_roster(call) as team:
        name = team.moderators.pop(person, None)
    platform, _, user = person.partition(":")
    listed = call.app.settings.platforms[platform]
    if user in listed.moderators or user in listed.admins:
        raise Refusal("mod.in_config", name=person)
    return Reply(call.words("mod.not_one" if name is None else "mod.removed", name=name or person))


def _meet_here(call: Call) -> Reply:
    if call.event.platform not in call.app.settings.platforms:
        raise Refusal("listen.where")
    with editing_roster(call) as team:
        team.moderators_chats[call.event.platform] = call.event.chat
        team.language = call.words.language
    return Reply(call.words("mod.here"))


def _digest(call: Call, *, on: bool) -> Reply:
    if on and not call.knowledge.roster.moderators_chats:
        raise Refusal("mod.no_chat")
    with editing_roster(call) as team:
        team.digest = on
    return Reply(call.words("mod.digest_on" if on else "mod.digest_off"))


def _overview(call: Call) -> str:
    platforms = call.app.settings.platforms.items()
    people = {f"{name}:{user}": "" for name, listed in platforms for user in listed.moderators}
    people |= call.knowledge.roster.moderators
    entries = [
        call.words("mod.entry", name=f"{name} ({person})" if name else person) for person, name in people.items()
    ]
    return lines([call.words("mod.list"), *entries]) if entries else call.words("mod.none")


@contextmanager
def editing_roster(call: Call) -> Iterator[Roster]:
    with call.app.changing() as connection:
        team = roster.load(connection)
        yield team
        roster.save(connection, team)
