"""The first response to an interaction, which Discord wants within three seconds."""

import asyncio
from dataclasses import replace
from time import time

import discord
from discord import InteractionResponseType as Response
from discord import InteractionType
from discord.http import Route

from adapters.base import Core, Event
from adapters.discord.rendering import choices, form_behind
from adapters.discord.rest import Rest
from adapters.network import Json, Transient

EPHEMERAL = discord.MessageFlags(ephemeral=True).value
_TOKEN_LASTS = 15 * 60 - 10
_ALREADY_ACKNOWLEDGED = 40060


async def acknowledge(rest: Rest, core: Core, data: Json, event: Event) -> Event | None:
    """The event with the route for its answer, or None if the interaction needs nothing more."""
    if data["type"] == InteractionType.autocomplete.value:
        await _respond(rest, data, Response.autocomplete_result, {"choices": await _completions(core, event)})
        return None
    if data["type"] == InteractionType.component.value and (form := form_behind(data)):
        await _respond(rest, data, Response.modal, form)
        return None
    if event.kind == "press":
        hidden = bool(data.get("message", {}).get("flags", 0) & EPHEMERAL)
        deferred = await _respond(rest, data, Response.deferred_message_update)
    else:
        # Who sees the answer is fixed here. In a private chat it may as well stay.
        hidden = not event.chat.private and any(entry.private for entry in core.menu if entry.name == event.name)
        deferred = await _respond(rest, data, Response.deferred_channel_message, {"flags": EPHEMERAL} if hidden else {})
    route = {"hidden": "yes"} if hidden else {}
    if deferred:
        route |= {
            "application": str(data["application_id"]),
            "token": data["token"],
            "until": str(time() + _TOKEN_LASTS),
        }
    return replace(event, route=route)


async def _completions(core: Core, event: Event) -> list[Json]:
    try:
        async with asyncio.timeout(2.5):
            return choices(await core.complete(event))
    except TimeoutError:
        return []


async def _respond(rest: Rest, data: Json, kind: Response, details: Json | None = None) -> bool:
    path = "/interactions/{webhook_id}/{webhook_token}/callback"
    route = Route("POST", path, webhook_id=data["id"], webhook_token=data["token"])
    try:
        async with asyncio.timeout(5):
            await rest.call_with_token(route, {"type": kind.value} | ({"data": details} if details else {}))
    except discord.HTTPException as error:
        return error.code == _ALREADY_ACKNOWLEDGED
    except (Transient, TimeoutError):
        return False
    return True
