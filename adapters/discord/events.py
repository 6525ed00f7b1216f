"""Discord's messages and interactions as events."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import discord
from discord import ChannelType, InteractionType, MessageType

from adapters.base import Channel, Chat, Event, Person, split_command, well_formed, without_mention
from adapters.discord.rendering import payload_of
from adapters.network import Json

PLATFORM = "discord"
_WRITTEN = (MessageType.default.value, MessageType.reply.value)
THREADS = (ChannelType.public_thread.value, ChannelType.private_thread.value, ChannelType.news_thread.value)


class Reader:
    def __init__(self, me: str, guild: Callable[[int], discord.Guild | None]) -> None:
        self._me, self._guild = me, guild
        self._mention = re.compile(rf"<@!?{me}>[,:]? ?")

    def message(self, data: Json) -> Event | None:
        """None for what the bot ignores: bots, webhooks, system messages, announcements to @everyone."""
        chat, name = self._place(data)
        if not (event := self._words(data, chat)):
            return None
        earlier = data.get("referenced_message")
        addressed = (
            chat.private
            or any(str(user["id"]) == self._me for user in data.get("mentions", ()))
            or bool(earlier and str(earlier["author"]["id"]) == self._me)
        )
        # Discord offers the bot's own role beside the bot, under the same name, and people pick either.
        if data.get("mention_roles") and (role := self._own_role(chat)) and role in event.text:
            addressed, event = True, replace(event, text=event.text.replace(role, "").strip())
        event = event if addressed and split_command(event.text) else _titled(event, name)
        command = None if event.opens else split_command(event.text)
        if not addressed:
            return None if command or data.get("mention_everyone") else replace(event, addressed=False)
        if not command:
            return event
        quoted = self._quoted(earlier, chat, name)
        return replace(event, kind="command", name=command[0], text=command[2], quoted=quoted)

    def interaction(self, data: Json) -> Event:
        member, details = data.get("member"), data["data"]
        sender = replace(person(member["user"] if member else data["user"], member), locale=data.get("locale", ""))
        (chat, name), number = self._place(data), str(data["id"])
        if data["type"] in (InteractionType.component.value, InteractionType.modal_submit.value):
            typed = well_formed("\n".join(_typed(details))).strip()
            return Event(PLATFORM, number, "press", chat, sender, typed, well_formed(payload_of(details["custom_id"])))
        argument = well_formed(" ".join(str(option.get("value", "")) for option in details.get("options", ())))
        target = details.get("resolved", {}).get("messages", {}).get(details.get("target_id"))
        quoted = self._quoted(target, chat, name)
        return Event(
            PLATFORM, number, "command", chat, sender, argument.strip(), details["name"].lower(), quoted=quoted
        )

    def lacks_channel(self, message: Json) -> bool:
        """Whether a person wrote in a thread that the gateway has not told of. A message names only its id."""
        guild = self._guild(int(message["guild_id"])) if message.get("guild_id") else None
        return bool(guild and _by_person(message) and not guild.get_channel_or_thread(int(message["channel_id"])))

    def _quoted(self, message: Json | None, chat: Chat, name: str) -> Event | None:
        event = self._words(message, chat) if message else None
        return event and _titled(event, name)

    def _words(self, message: Json, chat: Chat) -> Event | None:
        """What a person wrote. Without the Message Content intent, most messages come with no words."""
        number, content = str(message["id"]), message.get("content") or ""
        # A post may be only a title and a screenshot. Where the content is hidden, so are the attachments.
        if not _by_person(message) or not (content or (_opens(chat, number) and message.get("attachments"))):
            return None
        text = without_mention(well_formed(content), self._mention, chat)
        sender = person(message["author"], message.get("member"))
        return Event(PLATFORM, number, "message", chat, sender, text, route={"message": number})

    def _place(self, data: Json) -> tuple[Chat, str]:
        """Where something happened, and the name of that channel or thread."""
        given = data.get("channel") or {}
        number = str(data.get("channel_id") or given["id"])
        if not (community := data.get("guild_id")):
            return Chat(number), ""
        guild = self._guild(int(community))
        channel = guild.get_channel_or_thread(int(number)) if guild else None
        # An ordinary channel has a parent too: its category.
        parent = given.get("parent_id") if given.get("type") in THREADS else getattr(channel, "parent_id", None)
        post = bool(guild and parent and isinstance(guild.get_channel(int(parent)), discord.ForumChannel))
        name = well_formed(channel.name if channel else given.get("name") or "")
        title = f"{well_formed(guild.name)} #{name}" if guild and name else ""
        return Chat(number, str(community), parent=str(parent or ""), title=title, post=post), name

    def _own_role(self, chat: Chat) -> str:
        guild = None if chat.private else self._guild(int(chat.community))
        return guild.self_role.mention if guild and guild.self_role else ""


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


def person(user: Json, member: Json | None) -> Person:
    member = member or {}
    name = member.get("nick") or user.get("global_name") or user.get("username", "")
    return Person(str(user["id"]), well_formed(name), roles=tuple(map(str, member.get("roles", ()))))


def _by_person(message: Json) -> bool:
    return not message["author"].get("bot") and not message.get("webhook_id") and message.get("type", 0) in _WRITTEN


def _opens(chat: Chat, message_id: str) -> bool:
    """A post's first message has the id of its thread."""
    return chat.post and message_id == chat.id


def _titled(event: Event, title: str) -> Event:
    return event.opening(title) if _opens(event.chat, event.id) else event


def _typed(component: Json) -> Iterator[str]:
    """What was typed into a form, whose boxes stand in rows or under labels."""
    if "value" in component:
        yield component["value"] or ""
    for inner in filter(None, [*component.get("components", ()), component.get("component")]):
        yield from _typed(inner)
