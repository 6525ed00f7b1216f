"""/listen: for the chat that it is sent in, for the forum around a post, or for a channel that it names."""

import re
from collections.abc import Sequence
from typing import get_args

from adapters.base import Channel, Chat, Reply
from bot.buttons import button
from bot.commands.admin import editing_roster
from bot.commands.call import Call
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.people import Role
from bot.store.roster import Listening, place_of
from bot.words import Markdown, paragraphs

_MODES: tuple[Listening, ...] = get_args(Listening)
_CHANNEL_ID = re.compile(r"<#(\d{1,20})>|(?:https://\S+/channels/\d+/)?(\d{1,20})")


def _completions(call: Call) -> list[tuple[str, str]]:
    """Each mode, for here and for each channel, forums first."""
    channels = sorted(_channels(call), key=lambda channel: not channel.forum)
    offers: list[tuple[str, str]] = [(mode, mode) for mode in _MODES]
    offers += [(f"{mode} #{each.name}", f"{mode} <#{each.id}>") for each in channels for mode in _MODES]
    typed = call.text.lower().replace("#", " ").split()
    return [(label, value) for label, value in offers if all(word in label.lower() for word in typed)]


@command("listen", Role.ADMIN, argument="mode", complete=_completions)
def listen(call: Call) -> Reply:
    if call.event.chat.private:
        raise Refusal("listen.where")
    typed = call.text.lower().split()
    mode = next((typed.pop(end) for end in (0, -1) if typed and typed[end] in _MODES), "")
    name = " ".join(typed)
    if mode:
        return listen_in(call, mode, name) if name else listen_here(call, mode)
    return _choices(call, _named(call, name) if name else _forum(call))


@press("listen", Role.ADMIN)
def listen_here(call: Call, mode: str) -> Reply:
    """A forum takes no commands, so one in a post is meant for the forum. Only `off` is for the post alone."""
    forum = _forum(call)
    if forum and mode == "off":
        _set(call, mode, None)
        whole = button(call.words("listen.button_forum_off"), "listen_in", mode, forum.id)
        return Reply(call.words("listen.post_off"), [[whole]] if _mode_of(call, forum) != "off" else [])
    return _set(call, mode, forum)


@press("listen_in", Role.ADMIN)
def listen_in(call: Call, mode: str, name: str) -> Reply:
    return _set(call, mode, _named(call, name))


def _set(call: Call, name: str, channel: Channel | None) -> Reply:
    if not (mode := next((mode for mode in _MODES if mode == name), None)):
        raise Refusal("listen.usage")
    platform, here = call.event.platform, call.event.chat
    with editing_roster(call) as team:
        team.listening[place_of(platform, Chat(channel.id) if channel else here)] = mode
        if here.post and channel and channel.id == here.parent:  # The whole forum includes this post.
            team.listening.pop(place_of(platform, here), None)
    deaf = call.app.platforms.status(platform).deaf
    warning = call.words(f"listen.{deaf}") if deaf and mode != "off" else ""
    return Reply(paragraphs(_state(call, mode, channel), warning))


def _choices(call: Call, channel: Channel | None) -> Reply:
    """How things stand, with a button for each other mode."""
    now = _mode_of(call, channel)
    handler, where = ("listen_in", [channel.id]) if channel else ("listen", [])
    buttons = [button(call.words(f"listen.button_{mode}"), handler, mode, *where) for mode in _MODES if mode != now]
    left_out = channel and channel.id == call.event.chat.parent and now != "off" and _mode_of(call, None) == "off"
    return Reply(paragraphs(_state(call, now, channel), call.words("listen.not_here") if left_out else ""), [buttons])


def _state(call: Call, mode: Listening, channel: Channel | None) -> str:
    if not channel:
        return call.words(f"listen.{mode}")
    kind = "forum" if channel.forum else "channel"
    return call.words(f"listen.{kind}_{mode}", channel=Markdown(f"<#{channel.id}>"))


def _mode_of(call: Call, channel: Channel | None) -> Listening:
    return call.knowledge.roster.listening_in(call.event.platform, Chat(channel.id) if channel else call.event.chat)


def _forum(call: Call) -> Channel | None:
    return Channel(call.event.chat.parent, forum=True) if call.event.chat.post else None


def _channels(call: Call) -> Sequence[Channel]:
    chat = call.event.chat
    return () if chat.private else call.app.platforms.channels(call.event.platform, chat.community)


def _named(call: Call, name: str) -> Channel:
    """By a mention, an id, a link, or the name without the emoji and dashes that servers decorate it with."""
    if not (channels := _channels(call)):
        raise Refusal("listen.usage")
    number = _CHANNEL_ID.fullmatch(name)
    found = [each for each in channels if number and each.id in number.groups()]
    found = found or [each for each in channels if _letters(each.name) == _letters(name)]
    if len(found) != 1:
        raise Refusal("listen.which_channel" if found else "listen.no_channel", name=name)
    return found[0]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name.lstrip("#")
