"""Delivering replies to Discord, as ordinary messages or as the answer to an interaction."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from time import time
from typing import Any

import discord
from discord.http import Route

from adapters.base import Chat, Core, Event, Person, Reply, Undeliverable
from adapters.discord.interactions import EPHEMERAL
from adapters.discord.rendering import components, render
from adapters.discord.rest import Rest
from adapters.network import Json, persist
from adapters.pacing import Pace

_CANNOT_READ_HISTORY = 160002
_ORIGINAL = "/messages/@original"


class Sender:
    def __init__(self, rest: Rest, core: Core, per_second: float, outage: Callable[[], bool]) -> None:
        self._rest, self._core, self._outage = rest, core, outage
        self._overall = Pace(1, 1 / per_second) if per_second else None

    async def request(self, route: Route, body: object = None) -> Any:
        async def attempt() -> Any:
            if self._overall:
                await self._overall.turn(self._core.processes)
            return await self._rest.call(route, body)

        return await persist(attempt, self._outage)

    async def answer(self, event: Event, replies: Sequence[Reply]) -> None:
        live = time() < float(event.route.get("until", 0))
        # Until it is edited or deleted, a deferred command shows that the bot is thinking.
        thinking = live and event.kind == "command"
        for reply in replies:
            bodies = render(reply)
            hidden = "hidden" in event.route or (reply.mode == "private" and not event.chat.private)
            toast = event.kind == "press" and reply.mode == "toast"
            if live:
                with suppress(discord.HTTPException, Undeliverable):
                    await self._follow_up(event, reply, bodies, hidden=hidden or toast, thinking=thinking)
            thinking = thinking and not reply.text.strip()
            if bodies and not toast:
                await self.post(event.sender if hidden else event.chat, bodies, None if hidden else event)
        if thinking:
            with suppress(discord.HTTPException, Undeliverable):
                await self._with_token(event, "DELETE", _ORIGINAL)

    async def post(self, to: Chat | Person, bodies: Sequence[Json], answering: Event | None = None) -> None:
        quoting = answering.route.get("message") if answering and not answering.chat.private else None
        try:
            channel = to.id if isinstance(to, Chat) else await self._private_channel(to)
            route = Route("POST", "/channels/{channel_id}/messages", channel_id=channel)
            for body in bodies:
                # With a nonce, a request that is repeated after a time-out still makes one message.
                await self._create(route, body | {"nonce": secrets.token_hex(12), "enforce_nonce": True}, quoting)
                quoting = None
        except discord.HTTPException as error:
            raise Undeliverable(f"HTTP {error.status}, code {error.code}: {error.text[:200]}") from None

    async def _create(self, route: Route, body: Json, quoting: str | None) -> None:
        reference = {"message_reference": {"message_id": quoting, "fail_if_not_exists": False}} if quoting else {}
        try:
            await self.request(route, body | reference)
        except discord.HTTPException as error:
            if not quoting or error.code != _CANNOT_READ_HISTORY:
                raise
            await self.request(route, body)

    async def _private_channel(self, person: Person) -> str:
        return str((await self.request(Route("POST", "/users/@me/channels"), {"recipient_id": person.id}))["id"])

    async def _follow_up(self, event: Event, reply: Reply, bodies: list[Json], *, hidden: bool, thinking: bool) -> None:
        """Takes each body off the list once it is delivered, so that the rest can go another way."""
        if event.kind == "press" and reply.mode == "replace":
            edit: Json = {"components": []} | bodies[0] if bodies else {"components": components(reply)}
            await self._with_token(event, "PATCH", _ORIGINAL, edit)
            del bodies[:1]
        elif thinking and bodies and hidden == ("hidden" in event.route):
            await self._with_token(event, "PATCH", _ORIGINAL, bodies[0])
            del bodies[0]
        elif thinking and bodies:  # The first follow-up would take the public message's place, and be public.
            await self._with_token(event, "DELETE", _ORIGINAL)
        while bodies:
            await self._with_token(event, "POST", "", bodies[0] | ({"flags": EPHEMERAL} if hidden else {}))
            del bodies[0]

    async def _with_token(self, event: Event, method: str, path: str, body: Json | None = None) -> None:
        route = Route(
            method,
            "/webhooks/{webhook_id}/{webhook_token}" + path,
            webhook_id=event.route["application"],
            webhook_token=event.route["token"],
        )
        await persist(partial(self._rest.call_with_token, route, body), self._outage)
