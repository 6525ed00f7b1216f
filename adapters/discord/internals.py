"""Every use of discord.py beyond its public calls, each with its reason.

tests/adapters/test_discord_internals.py notices when a new version of the library changes what is relied on here.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, cast

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from discord.http import HTTPClient, Route
from yarl import URL

from adapters import http, network
from adapters.base import SetupError
from adapters.network import Json
from adapters.pacing import Pace
from adapters.settings import DiscordSettings

log = logging.getLogger(__name__)

# The library would warn about voice support, which Myna has no use for.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False

ORIGINAL = cast(int, "@original")
"""Discord's name for an interaction's first response, which the library passes on like a message's id."""
BAD_TOKEN = (
    "Discord rejected the token. In the developer portal, open your application, then Bot, press Reset Token, "
    "and set token under [discord]."
)
_STEADY = 60
"""Seconds after which a connection counts as having worked."""
_BURST = 20
"""Events read between two looks at how far behind the bot is."""
_ROW = discord.ComponentType.action_row.value
_BUTTON: Json = {"type": discord.ComponentType.button.value, "style": discord.ButtonStyle.secondary.value}
_FATAL = {
    4004: BAD_TOKEN,
    4010: "Discord refused this shard. Check shard_count and shards under [discord].",
    4011: "The bot is in too many servers for its shards. Raise shard_count under [discord] to one per 2,000 servers.",
    4012: "Discord no longer supports this version of its API. Update Myna.",
    4013: "Discord no longer supports the events that this version asks for. Update Myna.",
}
_NO_SUCH_SESSION = (4007, 4009)
_INTENT_REFUSED = 4014


class _Http(HTTPClient):
    _sweep_at = 0

    async def request(self, route: Route, **options: Any) -> Any:
        """The library waits five minutes for an answer, and stays jammed if cancelled during a global rate limit."""
        seconds = network.UPLOAD_TIMEOUT if options.get("files") else network.TIMEOUT
        return await super().request(route, timeout=aiohttp.ClientTimeout(seconds), **options)

    def _try_clear_expired_ratelimits(self) -> None:
        """The library keeps each channel's bucket for five minutes, and looks through all of them for each new one."""
        if len(self._buckets) >= self._sweep_at:
            self._buckets = {
                key: bucket
                for key, bucket in self._buckets.items()
                if bucket.outgoing or bucket._pending_requests or not (bucket.is_expired() or bucket.is_inactive())
            }
            self._sweep_at = 2 * len(self._buckets) + 256


def new_client(settings: DiscordSettings) -> discord.Client:
    """For requests. It never joins the gateway, whose intents are known only once it has signed in."""
    Route.BASE = settings.api_url.rstrip("/")  # No option names another server.
    client = discord.Client(intents=discord.Intents(guilds=True), max_messages=None)
    client.http = client._connection.http = _Http(asyncio.get_running_loop(), http.connector(settings.api_url))
    return client


async def publish(client: discord.Client, application: int, commands: Sequence[Json]) -> None:
    """`CommandTree` makes its commands from the signatures of Python functions, and Myna's menu is data."""
    await client.http.bulk_upsert_global_commands(application, cast(Any, list(commands)))


def follow_ups(client: discord.Client, application: int, token: str) -> discord.Webhook:
    """`Interaction.followup` for a stored event, whose object is gone. `Webhook.partial` refuses hidden messages."""
    data = {"id": application, "type": discord.WebhookType.application.value, "token": token}
    return discord.Webhook.from_state(cast(Any, data), client._connection)


def menu_target(interaction: discord.Interaction) -> discord.Message | None:
    """The message whose menu a command came from. The library builds it only for a `CommandTree`."""
    data = cast(Json, interaction.data)
    found = data.get("resolved", {}).get("messages", {}).get(data.get("target_id"))
    return (
        discord.Message(state=interaction._state, channel=cast(Any, interaction.channel), data=found) if found else None
    )


def role_ids(member: discord.Member) -> tuple[str, ...]:
    """`Member.roles` leaves out those that are not cached, as just after connecting, so moderators get refused."""
    return tuple(map(str, member._roles))


class Buttons(discord.ui.View):
    """Rows of labels and ids. The library's object for each button would slow every answer.

    With no items of its own, the view is not kept by the library. A press comes as an event, also after a restart.
    """

    def __init__(self, rows: Sequence[Sequence[tuple[str, str]]]) -> None:
        super().__init__(timeout=None)
        self._rows = rows

    def to_components(self) -> list[Json]:
        return [
            {"type": _ROW, "components": [_BUTTON | {"label": label, "custom_id": name} for label, name in row]}
            for row in self._rows
        ]


class Shard(discord.Client):
    """One connection to the gateway. It makes its requests through `client`, so that all share one set of limits."""

    def __init__(self, settings: DiscordSettings, client: discord.Client, number: int, *, reads_content: bool) -> None:
        intents = discord.Intents(guilds=True, messages=True, message_content=reads_content)
        share: Json = {"shard_id": number, "shard_count": settings.shard_count} if settings.shard_count > 1 else {}
        super().__init__(intents=intents, max_messages=None, guild_ready_timeout=1, **share)
        self.http = self._connection.http = client.http
        self.online = False
        self._address = URL(settings.gateway_url)
        # Each reply comes back as an event. Building it, or an edit, only to ignore it would slow every answer.
        parsers = self._connection.parsers
        build = parsers["MESSAGE_CREATE"]
        parsers["MESSAGE_CREATE"] = lambda data: None if data["author"].get("bot") else build(data)
        parsers["MESSAGE_UPDATE"] = lambda _: None
        # More than 1,000 new sessions in a day, over all shards, and Discord resets the token.
        self._sessions = Pace(max(1, 40 // settings.shard_count), 3600)

    async def on_connect(self) -> None:
        self.online = self.ws.open

    on_resumed = on_connect

    async def stay_connected(self, starts: Pace, room: Callable[[], Awaitable[object]]) -> None:
        """In place of `connect`, which would break three promises.

        It reads on however far behind the bot is, and ends at an event that it cannot read. After a close it comes back
        with no pause, but after an outage with one of up to 17 minutes, in which Discord keeps nothing for the bot.
        """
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
                    for _ in range(_BURST):
                        await self._read()
                    await asyncio.sleep(0)  # The events' handlers run, and may take the last of the room.
            except ReconnectWebSocket as request:
                if not request.resume or (last and last.socket.close_code in _NO_SUCH_SESSION):
                    last = None
            except discord.ConnectionClosed as closed:
                self._understand(closed.code)
                last = None
            except http.ERRORS as error:
                log.warning("Discord: %s. Trying again.", http.describe(error))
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
