"""/listen: for the chat that it is sent in, for the forum around a post, or for a channel that it names."""

from collections.abc import Sequence
from typing import get_args

from adapters.base import Channel, Chat, Reply
from adapters.registry import PLATFORMS
from bot.buttons import button
from bot.commands.admin import check_rights, editing_roster
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import Markdown, paragraphs
from bot.people import Role
from bot.store.roster import Listening, place_of

_MODES: tuple[Listening, ...] = get_args(Listening)


def _completions(ctx: CommandContext) -> list[tuple[str, str]]:
    """Each mode, for here and for each channel, forums first."""
    channels = sorted(_channels(ctx), key=lambda channel: not channel.forum)
    offers: list[tuple[str, str]] = [(mode, mode) for mode in _MODES]
    offers += [(f"{mode} #{each.name}", f"{mode} {_mention(ctx, each)}") for each in channels for mode in _MODES]
    typed = ctx.text.lower().replace("#", " ").split()
    return [(label, value) for label, value in offers if all(word in label.lower() for word in typed)]


@command("listen", Role.ADMIN, argument="mode", complete=_completions)
def listen(ctx: CommandContext) -> Reply:
    if ctx.event.chat.private:
        raise Refusal("listen.where")
    typed = ctx.text.split()
    mode = next((typed.pop(end).lower() for end in (0, -1) if typed and typed[end].lower() in _MODES), "")
    name = " ".join(typed)
    if mode:
        return listen_in(ctx, mode, name) if name else listen_here(ctx, mode)
    return _choices(ctx, _named(ctx, name) if name else _forum(ctx))


@press("listen", Role.ADMIN)
def listen_here(ctx: CommandContext, mode: str) -> Reply:
    """A forum takes no commands, so one in a post is meant for the forum. Only `off` is for the post alone."""
    forum = _forum(ctx)
    if forum and mode == "off":
        _set(ctx, mode, None)
        whole = button(ctx.words("listen.button_forum_off"), "listen_in", mode, forum.id)
        return Reply(ctx.words("listen.post_off"), [[whole]] if _mode_of(ctx, forum) != "off" else [])
    return _set(ctx, mode, forum)


@press("listen_in", Role.ADMIN)
def listen_in(ctx: CommandContext, mode: str, name: str) -> Reply:
    return _set(ctx, mode, _named(ctx, name))


def _set(ctx: CommandContext, name: str, channel: Channel | None) -> Reply:
    if not (mode := next((mode for mode in _MODES if mode == name), None)):
        raise Refusal("listen.usage")
    platform, here = ctx.event.platform, ctx.event.chat
    where = Chat(channel.id, here.community) if channel else ctx.event
    warnings = check_rights(ctx, where, writes=mode == "on") if mode != "off" else []
    with editing_roster(ctx) as team:
        team.listening[place_of(platform, Chat(channel.id) if channel else here)] = mode
        team.communities[channel.id if channel else here.id] = here.community
        if here.post and channel and channel.id == here.parent:  # The whole forum includes this post.
            team.listening.pop(place_of(platform, here), None)
    deaf = ctx.app.platforms.status(platform).deaf
    warning = ctx.words(f"listen.{deaf}") if deaf and mode != "off" else ""
    return Reply(paragraphs(_state(ctx, mode, channel), warning, *warnings))


def _choices(ctx: CommandContext, channel: Channel | None) -> Reply:
    """How things stand, with a button for each other mode."""
    now = _mode_of(ctx, channel)
    handler, where = ("listen_in", [channel.id]) if channel else ("listen", [])
    buttons = [button(ctx.words(f"listen.button_{mode}"), handler, mode, *where) for mode in _MODES if mode != now]
    left_out = channel and channel.id == ctx.event.chat.parent and now != "off" and _mode_of(ctx, None) == "off"
    return Reply(paragraphs(_state(ctx, now, channel), ctx.words("listen.not_here") if left_out else ""), [buttons])


def _state(ctx: CommandContext, mode: Listening, channel: Channel | None) -> str:
    if not channel:
        return ctx.words(f"listen.{mode}")
    kind = "forum" if channel.forum else "channel"
    return ctx.words(f"listen.{kind}_{mode}", channel=Markdown(_mention(ctx, channel)))


def _mention(ctx: CommandContext, channel: Channel) -> str:
    return PLATFORMS[ctx.event.platform].channel_mention.format(id=channel.id)


def _mode_of(ctx: CommandContext, channel: Channel | None) -> Listening:
    return ctx.knowledge.roster.listening_in(ctx.event.platform, Chat(channel.id) if channel else ctx.event.chat)


def _forum(ctx: CommandContext) -> Channel | None:
    return Channel(ctx.event.chat.parent, forum=True) if ctx.event.chat.post else None


def _channels(ctx: CommandContext) -> Sequence[Channel]:
    chat = ctx.event.chat
    return () if chat.private else ctx.app.platforms.channels(ctx.event.platform, chat.community)


def _named(ctx: CommandContext, name: str) -> Channel:
    """By a mention, an id, a link, or the name without the emoji and dashes that servers decorate it with."""
    if not (channels := _channels(ctx)):
        raise Refusal("listen.usage")
    named = PLATFORMS[ctx.event.platform].channel_id(name)
    found = [each for each in channels if each.id == named]
    found = found or [each for each in channels if _letters(each.name) == _letters(name)]
    if len(found) != 1:
        raise Refusal("listen.which_channel" if found else "listen.no_channel", name=name)
    return found[0]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name.lstrip("#")
