"""Discord: signing in, passing events on in order, and asking about people and channels."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeVar, cast

import discord

from adapters import http
from adapters.base import (
    NO_ACCESS,
    Access,
    Attachment,
    BotMessage,
    Channel,
    Chat,
    Core,
    Event,
    Person,
    Profile,
    Reply,
    SetupError,
    Status,
    Undeliverable,
)
from adapters.discord import events
from adapters.discord.internals import Shard, new_client
from adapters.discord.sending import Sender, sorting_errors
from adapters.network import TaskSet, Transient, commit_events, wait_out
from adapters.pacing import Pace
from adapters.settings import DiscordSettings

log = logging.getLogger(__name__)
T = TypeVar("T")

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
    embed_links=True,
)
BACKLOG = 5000
"""With this many events not yet committed, the gateway is left unread."""
SESSION_GAP = 5.0
"""Seconds that Discord wants between two new sessions."""
_BATCH = 100
_MOST_THREADS = 1000
_LOOK_UP_FOR = 10.0
"""Seconds for which an event waits to learn its thread, or its sender's roles."""
_FAILURES = (discord.HTTPException, discord.InvalidData, SetupError, Undeliverable, TimeoutError)


class DiscordAdapter:
    platform = events.PLATFORM

    def __init__(self, settings: DiscordSettings) -> None:
        self._settings = settings
        self._client: discord.Client | None = None
        self._shards: dict[int, Shard] = {}
        self._tasks = TaskSet()
        self._backlog: list[Event] = []
        self._waiting: dict[int, deque[discord.Message]] = {}
        """By channel, the messages behind one that needs something looked up."""
        self._threads: dict[int, discord.Thread] = {}
        """Those that the gateway did not announce, which the library does not keep."""
        self._arrived, self._room = asyncio.Event(), asyncio.Event()
        self._room.set()

    @property
    def status(self) -> Status:
        if not (self._client and self._client.user):
            return Status(False)
        online = all(shard.online for shard in self._shards.values())
        return Status(online, self._client.user.name, "content_intent" if self._deaf else None)

    @property
    def _deaf(self) -> bool:
        return not all(shard.intents.message_content for shard in self._shards.values())

    async def open(self, core: Core) -> None:
        settings = self._settings
        self._core = core
        self._client = client = await wait_out("Discord", lambda: _sign_in(settings))
        assert client.user
        self._sender = Sender(client, core, settings.max_messages_per_second, lambda: not self.status.healthy)
        self._reader = events.Reader(client.user.id, core)
        for number in settings.shards or range(settings.shard_count):
            shard = self._shards[number] = Shard(settings, client, number, reads_content=_reads_content(client))
            for handler in (self.on_message, self.on_interaction, self.on_guild_join):
                shard.event(handler)
        self._tasks.start(self._sender.publish_menu(_application(client)))

    async def listen(self) -> None:
        starts = Pace(1, SESSION_GAP)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._commit())
                for shard in self._shards.values():
                    tasks.create_task(shard.stay_connected(starts, self._room.wait))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            # Discord never offers these again.
            with suppress(Transient, TimeoutError):
                async with asyncio.timeout(2):
                    while self._backlog:
                        await self._commit_batch()

    async def reply(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        return await self._sender.answer(event, replies)

    async def send(self, to: Chat | Person, reply: Reply, quoting: str = "") -> list[BotMessage]:
        return await self._sender.post(to, reply, quoting)

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        return await self._sender.rewrite(message, reply)

    async def delete(self, message: BotMessage) -> None:
        await self._sender.delete(message)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes | None:
        return await http.download(attachment.source, limit) if attachment.size <= limit else None

    async def access(self, where: Chat | Event, role: str = "") -> Access | None:
        assert self._client
        chat, told = (where.chat, where.route.get("permissions")) if isinstance(where, Event) else (where, None)
        guild = None if chat.private else self._guild(int(chat.community))
        return await _access(self._client, chat, role, guild, discord.Permissions(int(told)) if told else None)

    def person_link(self, person: Person) -> str:
        return f"https://discord.com/users/{person.id}"

    def message_link(self, chat: Chat, message_id: str) -> str:
        return "" if chat.private else f"https://discord.com/channels/{chat.community}/{chat.id}/{message_id}"

    async def member(self, community: str, user: str) -> Person | None:
        client, number = self._client, int(community)
        assert client
        try:
            guild = self._guild(number) or await self._sender.request(lambda: client.fetch_guild(number))
            return events.person(await self._sender.request(lambda: guild.fetch_member(int(user))))
        except (discord.NotFound, discord.Forbidden):
            return None
        except _FAILURES:
            raise Undeliverable("Discord did not say who is a member") from None

    async def channels(self, community: str) -> Sequence[Channel]:
        guild = self._guild(int(community))
        return events.channels(guild) if guild else ()

    async def close(self) -> None:
        await self._tasks.cancel()
        if self._client:
            await self._client.close()

    async def on_message(self, message: discord.Message) -> None:
        """The library starts a task for each event, in their order. This one never waits, so the order holds."""
        if not events.by_person(message):
            return
        channel = message.channel.id
        if channel in self._waiting:
            self._waiting[channel].append(message)
            return
        event = self._read(message)
        if self._lacks_thread(message) or self._lacks_roles(event):
            self._waiting[channel] = deque([message])
            self._tasks.start(self._look_up(channel))
        else:
            self._queue(event)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        event = await events.acknowledge(interaction, self._reader.interaction(interaction), self._core)
        self._queue(await self._with_roles(event))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._queue(events.joined(guild))

    def _read(self, message: discord.Message) -> Event | None:
        channel = self._threads.get(message.channel.id) if self._is_unplaced(message) else None
        return self._reader.message(message, channel or message.channel, deaf=self._deaf)

    def _is_unplaced(self, message: discord.Message) -> bool:
        """A message names only its channel's id, and the gateway does not tell of every thread."""
        return bool(message.guild) and isinstance(message.channel, discord.PartialMessageable)

    def _lacks_thread(self, message: discord.Message) -> bool:
        return self._is_unplaced(message) and message.channel.id not in self._threads

    def _lacks_roles(self, event: Event | None) -> bool:
        """Roles belong to a server, but a moderator's cards may come by direct message, and are pressed there."""
        return bool(self._settings.moderator_roles and event and event.chat.private and event.kind != "message")

    async def _look_up(self, channel: int) -> None:
        """Passes a channel's waiting messages on in order, with or without what they lack."""
        waiting = self._waiting[channel]
        try:
            if self._lacks_thread(waiting[0]):
                await self._learn_thread(waiting[0])
            while waiting:
                self._queue(await self._with_roles(self._read(waiting.popleft())))
        finally:
            del self._waiting[channel]

    async def _learn_thread(self, message: discord.Message) -> None:
        guild = message.guild
        assert guild
        try:
            found = await self._briefly(self._sender.request(lambda: guild.fetch_channel(message.channel.id)))
        except _FAILURES as error:
            log.warning("Discord: could not look up a thread (%s).", type(error).__name__)
            return
        if isinstance(found, discord.Thread):
            if len(self._threads) >= _MOST_THREADS:
                del self._threads[next(iter(self._threads))]
            self._threads[found.id] = found

    async def _with_roles(self, event: Event | None) -> Event | None:
        if not (event and self._lacks_roles(event)):
            return event
        wanted = [int(role) for role in self._settings.moderator_roles]
        guilds = (guild for shard in self._shards.values() for guild in shard.guilds)
        servers = [str(guild.id) for guild in guilds if any(map(guild.get_role, wanted))]
        # Direct messages come to shard 0, and the moderators' server may be on another process's shard.
        servers += [each for each in self._settings.communities if not self._shard_of(int(each))]
        roles: list[str] = []
        with suppress(TimeoutError):
            for server in servers:
                if member := await self._briefly(self.member(server, event.sender.id)):
                    roles += member.roles
        return replace(event, sender=replace(event.sender, roles=tuple(roles)))

    async def _briefly(self, request: Awaitable[T]) -> T:
        """Stops waiting, but lets the request go on: cancelled during a global rate limit, the library stays jammed."""
        return await asyncio.wait_for(asyncio.shield(request), _LOOK_UP_FOR)

    def _queue(self, event: Event | None) -> None:
        if event:
            self._backlog.append(event)
            self._arrived.set()
            if len(self._backlog) >= BACKLOG:
                self._room.clear()

    async def _commit(self) -> None:
        while True:
            await self._arrived.wait()
            await wait_out("Discord", self._commit_batch)

    async def _commit_batch(self) -> None:
        batch = self._backlog[:_BATCH]
        await commit_events(self._core, batch)
        del self._backlog[: len(batch)]
        self._room.set()
        if not self._backlog:
            self._arrived.clear()

    def _shard_of(self, guild: int) -> Shard | None:
        return self._shards.get((guild >> 22) % self._settings.shard_count)

    def _guild(self, number: int) -> discord.Guild | None:
        shard = self._shard_of(number)
        return shard.get_guild(number) if shard else None


async def profile(settings: DiscordSettings) -> Profile:
    """Asks Discord once whose token this is, without disturbing a running bot. Raises `SetupError`."""
    async with _signed_in(settings) as client:
        assert client.user
        invite = discord.utils.oauth_url(_application(client), permissions=PERMISSIONS)
        return Profile(client.user.name, invite, None if _reads_content(client) else "content_intent")


async def access(settings: DiscordSettings, chat: Chat, role: str = "") -> Access | None:
    """As `Adapter.access`, with no bot running. Raises `SetupError`."""
    async with _signed_in(settings) as client:
        return await _access(client, chat, role)


@asynccontextmanager
async def _signed_in(settings: DiscordSettings) -> AsyncIterator[discord.Client]:
    try:
        client = await _sign_in(settings)
    except Transient as error:
        raise SetupError(f"Cannot reach Discord: {error}. {http.advice(events.PLATFORM, settings.api_url)}") from None
    async with client:
        yield client


async def _sign_in(settings: DiscordSettings) -> discord.Client:
    client = new_client(settings)
    try:
        try:
            with sorting_errors():
                await client.login(settings.token.get_secret_value())
        except discord.HTTPException as error:
            if not client.user:  # With it, only the application's details are missing, and the bot can do without.
                raise Transient(f"the server answered HTTP {error.status}") from None
    except BaseException:
        await client.close()
        raise
    return client


def _application(client: discord.Client) -> int:
    """Only very old applications have an id that is not their bot's."""
    assert client.user
    return client.application_id or client.user.id


def _reads_content(client: discord.Client) -> bool:
    """Whether the Message Content intent is switched on in the developer portal."""
    flags = client.application and client.application.flags
    return bool(flags and (flags.gateway_message_content or flags.gateway_message_content_limited))


async def _access(
    client: discord.Client,
    chat: Chat,
    role: str,
    guild: discord.Guild | None = None,
    may: discord.Permissions | None = None,
) -> Access | None:
    """What the gateway and the interaction have not told is asked for."""
    if chat.private:
        return Access()
    try:
        guild = guild or await client.fetch_guild(int(chat.community))
        in_threads = bool(chat.parent)
        if may is None:
            assert client.user
            # A private thread that the bot is not in is refused here, whatever its channel allows.
            channel = guild.get_channel_or_thread(int(chat.id)) or await guild.fetch_channel(int(chat.id))
            in_threads = isinstance(channel, discord.Thread | discord.ForumChannel)
            if isinstance(channel, discord.Thread):
                channel = channel.parent or await guild.fetch_channel(channel.parent_id)
            # The base class leaves out the rule that nothing can be attached without Send Messages, which threads lack.
            me = guild.me or await guild.fetch_member(client.user.id)
            may = discord.abc.GuildChannel.permissions_for(cast(discord.abc.GuildChannel, channel), me)
    except (discord.Forbidden, discord.NotFound):
        return NO_ACCESS
    except (discord.HTTPException, discord.InvalidData, *http.ERRORS):
        return None
    write = may.view_channel and (may.send_messages_in_threads if in_threads else may.send_messages)
    found = guild.get_role(int(role)) if role else None
    ping = not role or bool(found and (found.mentionable or may.mention_everyone))
    return Access(may.view_channel, write, write and may.attach_files, write and ping)
