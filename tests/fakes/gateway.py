"""Discord's gateway: sessions, shards, and the replay of what a dropped connection missed."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from time import monotonic, time

from aiohttp import WSMsgType, web

from tests.fakes.platform import FakePlatform

APPLICATION = "4243"
BOT = {"id": "4242", "username": FakePlatform.username, "discriminator": "0", "avatar": None, "bot": True}
BOT_ROLE = "4244"
QUIET_ROLE = "4245"
"""Unlike the roles 1 to 99, it is not mentionable."""
VIEW, SEND, ATTACH, HISTORY, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 15, 1 << 16, 1 << 38
RIGHTS = {"read": VIEW, "write": SEND | SEND_IN_THREADS, "attach": ATTACH}
GRANTED = VIEW | SEND | ATTACH | HISTORY | SEND_IN_THREADS
CONTENT_INTENT = 1 << 15
FORUM, MEDIA = 1, 2
"""Added to a server's id, they give its forum, #help, and its media channel, #showcase."""


def user_of(user):
    return {
        "id": str(user),
        "username": f"user{user}",
        "global_name": f"User{user}",
        "discriminator": "0",
        "avatar": None,
    }


def member_of(user, roles=()):
    return {"user": user, "roles": list(map(str, roles)), "joined_at": datetime.now(UTC).isoformat(), "flags": 0}


def guild_of(guild, denied=0):
    """Its first channel and its @everyone role have its own id. The bot is `denied` permissions in that channel."""
    everyone = {"id": str(guild), "name": "@everyone", "permissions": str(GRANTED), "position": 0}
    own = everyone | {"id": BOT_ROLE, "name": BOT["username"], "managed": True, "tags": {"bot_id": BOT["id"]}}
    channel = {"id": str(guild), "type": 0, "name": "general", "position": 0, "permission_overwrites": []}
    forum = channel | {"id": str(guild + FORUM), "type": 15, "name": "help", "available_tags": []}
    media = forum | {"id": str(guild + MEDIA), "type": 16, "name": "📷│showcase"}
    channel["permission_overwrites"] = [{"id": BOT_ROLE, "type": 0, "allow": "0", "deny": str(denied)}]
    roles = [everyone | {"id": str(role), "name": f"role{role}", "mentionable": True} for role in range(1, 100)]
    roles += [everyone, own, everyone | {"id": QUIET_ROLE, "name": "quiet"}]
    contents = {"roles": roles, "channels": [channel, forum, media], "members": [member_of(BOT, [BOT_ROLE])]}
    return {"id": str(guild), "name": "Garden", "owner_id": "1", "system_channel_id": str(guild)} | contents


class Session:
    def __init__(self, name, intents):
        self.name, self.intents = name, intents
        self.began = monotonic()
        self.sequence = 0
        self.history = deque(maxlen=20_000)
        self.outbox = asyncio.Queue()

    def dispatch(self, name, data):
        self.sequence += 1
        frame = json.dumps({"op": 0, "s": self.sequence, "t": name, "d": data})
        self.history.append((self.sequence, frame))
        self.outbox.put_nowait(frame)

    def rewind(self, sequence):
        self.outbox = asyncio.Queue()
        for number, frame in self.history:
            if number > sequence:
                self.outbox.put_nowait(frame)


class Gateway(FakePlatform):
    platform = "discord"
    token = "NDI0Mg.fake.token-for-tests-0123456789ab"
    group = 900 << 22
    forum, media = group + FORUM, group + MEDIA

    def __init__(self, **options):
        super().__init__(**options)
        self.sessions = {}
        """By shard."""
        self.identified = []
        """What each new session asked for."""
        self._guilds = [self.group]
        self._threads = {}
        self._shard_count = 1
        self._sockets = {}

    def push(self, name, data, guild=None):
        """An event with no session to take it is lost."""
        if session := self.session_for(guild):
            session.dispatch(name, data)

    def deny(self, *rights, chat=None):
        super().deny(*rights, chat=chat)
        guild = chat or self.group
        self.push("CHANNEL_UPDATE", self._guild(guild)["channels"][0] | {"guild_id": str(guild)}, guild)

    def _guild(self, guild):
        return guild_of(guild, GRANTED & ~self._permissions(guild))

    def _permissions(self, channel):
        """The bot's. A thread has those of its channel."""
        channel = int(self._threads[channel]["parent_id"]) if channel in self._threads else channel
        return GRANTED & ~sum(RIGHTS[right] for right in self._denied.get(channel, ()))

    def _snowflake(self, ago=0):
        """An id, which holds the time at which it was made."""
        return int((time() - ago) * 1000 - 1420070400000) << 22 | next(self._ids) % 2**22

    def session_for(self, guild):
        return self.sessions.get(((guild or 0) >> 22) % self._shard_count)

    def drop(self, code=None, *, resumable=True):
        """Cuts the connections that the bot is listening on, or closes them with a code."""
        self._connected.clear()
        if not resumable:
            self.sessions.clear()
        for socket, request in self._sockets.items():
            if code:
                self._start(socket.close(code=code))
            elif request.transport:
                request.transport.abort()

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._sockets[socket] = request
        writer = None
        try:
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                asked = frame.json() if frame.type is WSMsgType.TEXT else {"op": None}
                if asked["op"] == 1:
                    self._start(_acknowledge(socket))
                elif asked["op"] in (2, 6) and (session := await self._admit_session(socket, asked["op"], asked["d"])):
                    writer = self._start(_write(socket, session.outbox))
                    self._connected.set()
        finally:
            del self._sockets[socket]
            if writer:
                writer.cancel()
            if not self._sockets:
                self._connected.clear()
        return socket

    async def _admit_session(self, socket, op, asked):
        if asked["token"] != self.token or self._revoked:
            await socket.close(code=4004)
        elif op == 2 and asked["intents"] & CONTENT_INTENT and not self.hears:
            await socket.close(code=4014)
        elif op == 2:
            return self._identify(asked)
        elif session := next((s for s in self.sessions.values() if s.name == asked["session_id"]), None):
            session.rewind(asked["seq"])
            session.dispatch("RESUMED", {})
            return session
        else:
            await socket.send_json({"op": 9, "d": False})
        return None

    def _identify(self, asked):
        self.identified.append(asked)
        shard, self._shard_count = asked.get("shard", (0, 1))
        session = self.sessions[shard] = Session(str(next(self._ids)), asked["intents"])
        guilds = [guild for guild in self._guilds if self.session_for(guild) is session]
        ready = {
            "v": 10,
            "user": BOT,
            "session_id": session.name,
            "resume_gateway_url": self.gateway_url,
            "application": {"id": APPLICATION, "flags": 0},
            "shard": [shard, self._shard_count],
            "guilds": [{"id": str(guild), "unavailable": True} for guild in guilds],
        }
        session.dispatch("READY", ready)
        for guild in guilds:
            threads = [thread for thread in self._threads.values() if thread["guild_id"] == str(guild)]
            session.dispatch("GUILD_CREATE", self._guild(guild) | {"unavailable": False, "threads": threads})
        return session

    @property
    def gateway_url(self):
        return f"{self.url.replace('http', 'ws', 1)}/gateway"


async def _acknowledge(socket):
    # discord.py notes the time only after sending a heartbeat, and takes an instant answer for a very late one.
    await asyncio.sleep(0.2)
    with suppress(ConnectionError):
        await socket.send_json({"op": 11})


async def _write(socket, outbox):
    with suppress(ConnectionError):
        while True:
            await socket.send_str(await outbox.get())
