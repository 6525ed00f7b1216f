"""Discord, through discord.py."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

import discord
from discord.http import Route

from adapters.base import Chat, Core, Event, Person, Profile, Reply, SetupError, Status, Undeliverable
from adapters.discordapi import events
from adapters.discordapi.gateway import Shard
from adapters.discordapi.interactions import acknowledge
from adapters.discordapi.rendering import commands, render
from adapters.discordapi.rest import Account, Rest
from adapters.discordapi.sending import Sender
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


class DiscordAdapter:
    platform = events.PLATFORM

    def __init__(self, settings: DiscordSettings) -> None:
        self._settings = settings
        self._rest: Rest | None = None
        self._account: Account | None = None
        self._shards: dict[int, Shard] = {}
        self._errands = Errands()
        self._backlog: list[Event] = []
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

    async def close(self) -> None:
        await self._errands.cancel()
        if self._rest:
            await self._rest.close()

    def _take_message(self, data: Json) -> None:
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

    def _guild(self, number: int) -> discord.Guild | None:
        shard = self._shards.get((number >> 22) % self._settings.shard_count)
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
