"""Discord's messages and interactions as events, and the first response that an interaction needs."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import time
from typing import cast

import discord
from discord import InteractionType, MessageType, app_commands, ui

from adapters import http
from adapters.base import (
    Attachment,
    BotMessage,
    Channel,
    Chat,
    Core,
    Event,
    Person,
    split_command,
    well_formed,
    without_mention,
)
from adapters.discord.internals import menu_target, role_ids
from adapters.network import Json, written_at
from adapters.splitting import shorten

PLATFORM = "discord"
# A button's id is its place, as ids must differ within a message, then `?` if it opens a form, then its payload.
_BUTTON_ID = re.compile(r"[0-4]{2}([?!])")
_MEMBER = re.compile(r" *<@!?([0-9]+)> *")
_TOKEN_LASTS = 15 * 60 - 10
_ALREADY_ACKNOWLEDGED = 40060


class Reader:
    def __init__(self, me: int, core: Core) -> None:
        self._me = me
        self._take_members = {entry.name for entry in core.menu if entry.member}
        self._mention = re.compile(rf"<@!?{me}>[,:]? ?")

    def message(self, message: discord.Message, channel: object, *, deaf: bool) -> Event | None:
        """None for what the bot ignores: stickers, announcements to @everyone, and words that it may not read."""
        chat, name = _place(message.channel.id, message.guild, channel)
        event = self._words(message, chat, deaf=deaf)
        earlier = message.reference and message.reference.resolved
        if isinstance(earlier, discord.Message):
            event = self._replying(event, earlier, name, deaf=deaf)
        addressed = chat.private or bool(event.bot_message) or any(user.id == self._me for user in message.mentions)
        # Discord offers the bot's own role beside the bot, under the same name, and people pick either.
        if message.role_mentions and message.guild and (role := message.guild.self_role) in message.role_mentions:
            addressed, event = True, replace(event, text=event.text.replace(role.mention, "").strip())
        if not (message.content or event.text or event.attachments or (event.hidden and addressed)):
            return None
        event = event if addressed and split_command(event.text) else _titled(event, name)
        command = None if event.opens or event.forwarded else split_command(event.text)
        if not addressed:
            return None if command or message.mention_everyone else replace(event, addressed=False)
        if not command:
            return event
        event = replace(event, kind="command", name=command[0], text=command[2])
        return self._with_member(event, [person(user) for user in message.mentions])

    def interaction(self, interaction: discord.Interaction) -> Event:
        data, number = cast(Json, interaction.data), str(interaction.id)
        sender = replace(person(interaction.user), locale=well_formed(str(interaction.locale.value)))
        chat, name = _place(interaction.channel_id or 0, interaction.guild, interaction.channel)
        event = Event(PLATFORM, number, "press", chat, sender, written=written_at(interaction.created_at))
        if interaction.type in (InteractionType.component, InteractionType.modal_submit):
            payload = data["custom_id"][3:] if _BUTTON_ID.match(data["custom_id"]) else data["custom_id"]
            pressed = BotMessage(chat, str(interaction.message.id)) if interaction.message else None
            typed = well_formed("\n".join(_typed(data))).strip()
            return replace(event, text=typed, name=well_formed(payload), bot_message=pressed)
        event = replace(event, kind="command", name=well_formed(data["name"].lower()))
        for option in data.get("options", ()):
            if option["type"] == discord.AppCommandOptionType.user.value:
                user = data.get("resolved", {}).get("users", {}).get(option["value"], {})
                called = well_formed(user.get("global_name") or user.get("username", ""))
                event = replace(event, member=Person(str(option["value"]), called))
            else:
                event = replace(event, text=well_formed(str(option.get("value", ""))).strip())
        if target := menu_target(interaction):
            return self._replying(event, target, name, deaf=False)
        return event if event.member else self._with_member(event, ())

    def _replying(self, event: Event, earlier: discord.Message, title: str, *, deaf: bool) -> Event:
        if earlier.author.id == self._me:
            return replace(event, bot_message=BotMessage(event.chat, str(earlier.id), well_formed(earlier.content)))
        if not by_person(earlier):
            return event
        quoted = _titled(self._words(earlier, event.chat, deaf=deaf), title)
        if earlier.reference and isinstance(earlier.reference.resolved, discord.Message):
            quoted = self._replying(quoted, earlier.reference.resolved, title, deaf=True)
        return replace(event, quoted=quoted)

    def _words(self, message: discord.Message, chat: Chat, *, deaf: bool) -> Event:
        """A forward has no content of its own, but a snapshot of the original."""
        source = message.message_snapshots[0] if message.message_snapshots else message
        number, sender, forwarded = str(message.id), person(message.author), source is not message
        return Event(
            PLATFORM,
            number,
            "message",
            chat,
            # Forwarded words are someone else's: neither the forwarder's role nor their consent covers them.
            replace(sender, anonymous=True) if forwarded else sender,
            without_mention(well_formed(source.content), self._mention, chat),
            route={"message": number},
            written=written_at(message.created_at),
            forwarded=forwarded,
            hidden=deaf and not (chat.private or source.content or source.attachments),
            attachments=tuple(map(_attachment, source.attachments)),
        )

    def _with_member(self, command: Event, mentioned: Sequence[Person]) -> Event:
        if command.name not in self._take_members or not (match := _MEMBER.search(command.text)):
            return command
        member = next((each for each in mentioned if each.id == match[1]), Person(match[1]))
        return replace(command, member=member, text=command.text.replace(match[0], " ", 1).strip())


async def acknowledge(interaction: discord.Interaction, event: Event, core: Core) -> Event | None:
    """Discord wants this within three seconds. Returns the event with its route, or None if nothing more is needed."""
    if event.kind == "press":
        hidden = bool(interaction.message and interaction.message.flags.ephemeral)
    else:
        # Who sees the answer is fixed here. In a private chat it may as well stay.
        hidden = not event.chat.private and any(entry.private for entry in core.menu if entry.name == event.name)
    completing = interaction.type is InteractionType.autocomplete
    form = _form_behind(interaction) if interaction.type is InteractionType.component else None
    live = True
    try:
        async with asyncio.timeout(5):
            if completing:
                await interaction.response.autocomplete(await _choices(core, event))
            elif form:
                await interaction.response.send_modal(form)
            else:
                await interaction.response.defer(ephemeral=hidden)
    except discord.HTTPException as error:
        live = error.code == _ALREADY_ACKNOWLEDGED
    except (*http.ERRORS, LookupError, TypeError):
        pass  # With no readable answer it may still have arrived. If not, the reply goes as an ordinary message.
    if completing or form:
        return None
    route = {"hidden": "yes"} if hidden else {}
    if interaction.app_permissions.value:
        route["permissions"] = str(interaction.app_permissions.value)
    if live:
        until = str(time() + _TOKEN_LASTS)
        route |= {"application": str(interaction.application_id), "token": interaction.token, "until": until}
    return replace(event, route=route)


async def _choices(core: Core, event: Event) -> list[app_commands.Choice[str]]:
    try:
        async with asyncio.timeout(2.5):
            offers = [(label, value) for label, value in await core.complete(event) if 0 < len(value) <= 100]
    except TimeoutError:
        return []
    return [app_commands.Choice(name=shorten(label.strip() or value, 100), value=value) for label, value in offers[:25]]


def _form_behind(press: discord.Interaction) -> ui.Modal | None:
    """The form that a pressed button opens, if it has one. It takes the button's label and id."""
    custom_id = cast(Json, press.data)["custom_id"]
    if not ((match := _BUTTON_ID.match(custom_id)) and match[1] == "?"):
        return None
    rows = press.message.components if press.message else ()
    buttons = (button for row in rows for button in getattr(row, "children", ()))
    title = shorten(next((button.label for button in buttons if button.custom_id == custom_id), "…"), 45)
    form = ui.Modal(title=title, custom_id=custom_id)
    form.add_item(ui.Label(text=title, component=ui.TextInput(custom_id="text", style=discord.TextStyle.long)))
    form.stop()  # Its answer comes as an event, also after a restart, so the library need not keep it.
    return form


def joined(guild: discord.Guild) -> Event:
    """Its chat is where Discord greets newcomers, or else the first channel that the bot may write in."""
    channels = [guild.system_channel, *guild.text_channels]
    writable = (c.id for c in channels if c and (not guild.me or c.permissions_for(guild.me).send_messages))
    chat = Chat(str(next(writable, guild.id)), str(guild.id), title=well_formed(guild.name))
    when = guild.me.joined_at if guild.me else None
    # Discord does not say who added the bot.
    return Event(PLATFORM, str(when), "joined", chat, Person(str(guild.id), anonymous=True))


def channels(guild: discord.Guild) -> list[Channel]:
    """A media channel is a forum under another name."""
    return [
        Channel(str(channel.id), well_formed(channel.name), isinstance(channel, discord.ForumChannel))
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
    ]


def person(user: discord.User | discord.Member) -> Person:
    roles = role_ids(user) if isinstance(user, discord.Member) else ()
    return Person(str(user.id), well_formed(user.display_name), roles=roles)


def by_person(message: discord.Message) -> bool:
    return not (message.author.bot or message.webhook_id) and message.type in (MessageType.default, MessageType.reply)


def _place(number: int, guild: discord.Guild | None, channel: object) -> tuple[Chat, str]:
    """Where something happened, and the name of that channel or thread."""
    if not guild:
        # The server may be one that the gateway has yet to describe.
        return Chat(str(number), str(getattr(channel, "guild_id", None) or "")), ""
    parent = channel.parent_id if isinstance(channel, discord.Thread) else None
    post = bool(parent and isinstance(guild.get_channel(parent), discord.ForumChannel))
    name = well_formed(getattr(channel, "name", ""))
    title = f"{well_formed(guild.name)} #{name}" if guild.name and name else ""
    return Chat(str(number), str(guild.id), parent=str(parent or ""), title=title, post=post), name


def _titled(event: Event, title: str) -> Event:
    """A post's first message has the id of its thread."""
    return event.opening(title) if event.chat.post and event.id == event.chat.id and not event.hidden else event


def _attachment(file: discord.Attachment) -> Attachment:
    media_type = well_formed(file.content_type or "").partition(";")[0]
    return Attachment(well_formed(file.filename), media_type, file.size, well_formed(file.url))


def _typed(component: Json) -> Iterator[str]:
    """What was typed into a form, whose boxes stand in rows or under labels."""
    if "value" in component:
        yield component["value"] or ""
    for inner in filter(None, [*component.get("components", ()), component.get("component")]):
        yield from _typed(inner)
