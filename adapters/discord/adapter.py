"""Discord, through discord.py."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

import discord
from discord.http import Route

from adapters.base import Channel, Chat, Core, Event, Person, Profile, Reply, SetupError, Status, Undeliverable
from adapters.discord import events
from adapters.discord.gateway import Shard
from adapters.discord.interactions import acknowledge
from adapters.discord.rendering import commands, render
from adapters.discord.rest import Account, Rest
from adapters.discord.sending import Sender
from adapters.network import Errands, Json, Transient, hand_over, wait_out
from adapters.pacing import Pace
from adapters.settings import DiscordSettings

log = logging.getLogger(__name__)

PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
)
BACKLOG = 5000
"""With this many events not yet committed, the gateway is left unread."""
SESSION_GAP = 5.0
"""Seconds that Discord wants between two new sessions."""
_BATCH = 100
_LOOK_UP_FOR = 10.0
"""Seconds for which messages wait to learn what thread they are in."""


class DiscordAdapter:
    platform = events.PLATFORM

    def __init__(self, settings: DiscordSettings) -> None:
        self._settings = settings
        self._rest: Rest | None = None
        self._account: Account | None = None
        self._shards: dict[int, Shard] = {}
        self._errands = Errands()
        self._backlog: list[Event] = []
        self._unplaced: dict[str, list[Json]] = {}
        """Messages that wait while their thread is looked up, by its id."""
        self._arrived, self._room = asyncio.Event(), asyncio.Event()
        self._room.set()

    @property
    def status(self) -> Status:
        if not self._account:
            return Status(False)
        shards = self._shards.values()
        deaf = not all(shard.intents.message_content for shard in shards)
        return Status(all(shard.online for shard in shards), self._account.username, "content_intent" if deaf else None)

    async def open(self, core: Core) -> None:
        settings = self._settings
        self._core = core
        self._rest = rest = Rest(settings)
        try:
            account = await wait_out("Discord", rest.sign_in)
        except BaseException:
            await self.close()
            raise
        self._sender = Sender(rest, core, settings.max_messages_per_second, lambda: not self.status.healthy)
        self._reader = events.Reader(account.user, self._guild)
        takers = {"MESSAGE_CREATE": self._take_message, "INTERACTION_CREATE": self._take_interaction}
        self._shards = {
            number: Shard(
                settings, rest, number, reads_content=account.reads_content, takers=takers, joined=self._take_guild
            )
            for number in settings.shards or range(settings.shard_count)
        }
        self._account = account
        self._errands.start(self._publish_menu(account.application))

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

    async def reply(self, event: Event, replies: Sequence[Reply]) -> None:
        await self._sender.answer(event, replies)

    async def send(self, to: Chat | Person, reply: Reply) -> None:
        await self._sender.post(to, render(reply))

    async def member(self, community: str, user: str) -> Person | None:
        route = Route("GET", "/guilds/{guild_id}/members/{user}", guild_id=community, user=user)
        try:
            found = await self._sender.request(route)
        except (discord.HTTPException, SetupError, Undeliverable):
            return None
        return events.person(found["user"], found)

    async def channels(self, community: str) -> Sequence[Channel]:
        guild = self._guild(int(community))
        return events.channels(guild) if guild else ()

    async def close(self) -> None:
        await self._errands.cancel()
        if self._rest:
            await self._rest.close()

    def _take_message(self, data: Json) -> None:
        channel = str(data["channel_id"])
        if channel in self._unplaced:
            self._unplaced[channel].append(data)
        elif self._reader.lacks_channel(data):
            self._unplaced[channel] = [data]
            self._errands.start(self._look_up(channel, int(data["guild_id"])))
        else:
            self._queue(self._reader.message(data))

    async def _look_up(self, channel: str, guild: int) -> None:
        """Learns a thread's title and parent, then passes on its messages in order, with or without them."""
        try:
            async with asyncio.timeout(_LOOK_UP_FOR):
                found = await self._sender.request(Route("GET", "/channels/{channel_id}", channel_id=channel))
            if found["type"] in events.THREADS and (shard := self._shard_of(guild)):
                shard.remember_thread(found)
        except (discord.HTTPException, SetupError, Undeliverable, TimeoutError) as error:
            log.warning("Discord: could not look up a thread (%s).", type(error).__name__)
        finally:
            for data in self._unplaced.pop(channel):
                self._queue(self._reader.message(data))

    def _take_guild(self, guild: discord.Guild) -> None:
        self._queue(events.joined(guild))

    def _take_interaction(self, data: Json) -> None:
        async def take(event: Event) -> None:
            assert self._rest
            self._queue(await acknowledge(self._rest, self._core, data, event))

        self._errands.start(take(self._reader.interaction(data)))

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
        await hand_over(self._core, batch)
        del self._backlog[: len(batch)]
        self._room.set()
        if not self._backlog:
            self._arrived.clear()

    def _shard_of(self, guild: int) -> Shard | None:
        return self._shards.get((guild >> 22) % self._settings.shard_count)

    def _guild(self, number: int) -> discord.Guild | None:
        shard = self._shard_of(number)
        return shard.get_guild(number) if shard else None

    async def _publish_menu(self, application: str) -> None:
        """Replaces the whole list. Only a command that is new counts against Discord's daily limit."""
        route = Route("PUT", "/applications/{application}/commands", application=application)
        try:
            await self._sender.request(route, list(commands(self._core.menu)))
        except (discord.HTTPException, SetupError, Undeliverable) as error:
            log.warning("Discord: could not publish the slash commands (%s). Typed commands still work.", error)


async def profile(settings: DiscordSettings) -> Profile:
    """Asks Discord once whose token this is, without disturbing a running bot. Raises `SetupError`."""
    rest = Rest(settings)
    try:
        account = await rest.sign_in()
    except Transient as error:
        raise SetupError(f"Cannot reach Discord: {error}. Check the network, and api_url under [discord].") from None
    finally:
        await rest.close()
    invite = discord.utils.oauth_url(account.application, permissions=PERMISSIONS)
    return Profile(account.username, invite, None if account.reads_content else "content_intent")
