"""One shard's connection to Discord's gateway."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from time import monotonic

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from adapters import network
from adapters.base import SetupError
from adapters.discord.rest import BAD_TOKEN, Rest
from adapters.network import Json
from adapters.pacing import Pace
from adapters.settings import DiscordSettings

log = logging.getLogger(__name__)

# The library would warn about voice support, which Myna has no use for.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False

_STEADY = 60
"""Seconds after which a connection counts as having worked."""
_FATAL = {
    4004: BAD_TOKEN,
    4010: "Discord refused this shard. Check shard_count and shards under [discord].",
    4011: "The bot is in too many servers for its shards. Raise shard_count under [discord] to one per 2,000 servers.",
    4012: "Discord no longer supports this version of its API. Update Myna.",
    4013: "Discord no longer supports the events that this version asks for. Update Myna.",
}
_NO_SUCH_SESSION = (4007, 4009)
_INTENT_REFUSED = 4014


class Shard(discord.Client):
    """The library keeps the connection alive and caches servers and threads. `takers` get their events as they came.

    It would otherwise start a task for each event, in no order and without limit.
    """

    def __init__(
        self,
        settings: DiscordSettings,
        rest: Rest,
        number: int,
        *,
        reads_content: bool,
        takers: Mapping[str, Callable[[Json], None]],
        joined: Callable[[discord.Guild], None],
    ) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=reads_content)
        super().__init__(intents=intents, max_messages=None, guild_ready_timeout=1)
        if settings.shard_count > 1:
            self.shard_id, self._connection.shard_count = number, settings.shard_count
        self.http = rest.http
        self.online = False
        self._address = URL(settings.gateway_url)
        self._joined = joined
        self._connection.parsers.update(takers)
        self._connection.parsers["MESSAGE_UPDATE"] = lambda _: None
        # More than 1,000 new sessions in a day, over all shards, and Discord resets the token.
        self._sessions = Pace(max(1, 40 // settings.shard_count), 3600)

    async def on_connect(self) -> None:
        self.online = self.ws.open

    on_resumed = on_connect

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._joined(guild)

    def remember_thread(self, thread: Json) -> None:
        """The library caches only the threads that the gateway announces."""
        self._connection.parsers["THREAD_CREATE"](thread)

    async def stay_connected(self, starts: Pace, room: Callable[[], Awaitable[object]]) -> None:
        """In place of `connect`, which reconnects without a pause and reads on however far behind the bot is."""
        await self._async_setup_hook()
        backoff = network.Backoff()
        last: DiscordWebSocket | None = None
        while True:
            if not last:
                await self._sessions.turn()
                await starts.turn()
            began = monotonic()
            try:
                self.ws = await asyncio.wait_for(self._dial(last), 3 * network.TIMEOUT)
                last = self.ws
                while True:
                    await room()
                    await self._read()
            except ReconnectWebSocket as request:
                if not request.resume or (last and last.socket.close_code in _NO_SUCH_SESSION):
                    last = None
            except discord.ConnectionClosed as closed:
                self._understand(closed.code)
                last = None
            except (aiohttp.ClientError, OSError) as error:
                log.warning("Discord: %s. Trying again.", network.describe(error))
            finally:
                self.online = False
                await self._hang_up()
            if last and not last.session_id:
                last = None
            if monotonic() - began > _STEADY:
                backoff.reset()
            await backoff.pause()

    async def _dial(self, last: DiscordWebSocket | None) -> DiscordWebSocket:
        if not last:
            return await DiscordWebSocket.from_client(self, initial=True, gateway=self._address, shard_id=self.shard_id)
        # The host that Discord named for resuming may be the one that failed, so it gets one try.
        address, last.gateway = last.gateway, self._address
        return await DiscordWebSocket.from_client(
            self, gateway=address, shard_id=self.shard_id, session=last.session_id, sequence=last.sequence, resume=True
        )

    async def _read(self) -> None:
        try:
            await self.ws.poll_event()
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            log.warning("Discord: skipped an event that cannot be read (%s).", type(error).__name__)

    async def _hang_up(self) -> None:
        # Closing with 1000 ends the session, and shows the bot as offline at once. Any other code lets it resume.
        task = asyncio.current_task()
        if self.ws:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self.ws.close(1000 if task and task.cancelling() else 4000)

    def _understand(self, code: int) -> None:
        if code in _FATAL:
            raise SetupError(_FATAL[code]) from None
        if code == _INTENT_REFUSED:
            if not self.intents.message_content:
                raise SetupError(_FATAL[4013]) from None
            log.warning("Discord: the Message Content intent is off now, so the bot only hears what is meant for it.")
            self._connection._intents.message_content = False
