"""Asking the `[assistant]`: any server that speaks OpenAI's chat completions."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import aiohttp

from adapters import http
from adapters.base import SetupError
from bot.errors import UserError
from bot.i18n import shorten
from bot.settings import AssistantSettings
from nlp.formats.fetching import shown

PAUSES = (1, 4)
"""Seconds before each repeat of a request that the server could not take just then."""
LONGEST_PAUSE = 60
_MOST_TOKENS = 4000
"""A small model may otherwise write until its memory is full."""
_LARGEST_REPLY = 2_000_000
_ADVICE = {
    401: "Check api_key under [assistant].",
    403: "Check api_key under [assistant].",
    404: "Check url and model under [assistant]. The url usually ends in /v1.",
    429: "It is limiting requests, or the account has no credit left. Try again later.",
}


def ask(settings: AssistantSettings, request: str, progress: Callable[[str], None]) -> str:
    """The reply's text. Blocks, and raises UserError with the cause, in which the key never stands."""
    try:
        return asyncio.run(_ask(settings, request, progress))
    except TimeoutError:
        cause = (
            f"did not answer within {settings.seconds:g} seconds. If it is just slow, raise seconds under [assistant]."
        )
    except http.ERRORS as error:
        cause = f"cannot be reached: {http.describe(error)}. Check that it is running, and url under [assistant]."
    except (_Refused, SetupError) as error:
        cause = str(error)
    raise UserError(f"The assistant at {shown(settings.url)} {cause}")


class _Refused(Exception):
    pass


async def _ask(settings: AssistantSettings, request: str, progress: Callable[[str], None]) -> str:
    key = settings.api_key.get_secret_value()
    body = {"model": settings.model, "messages": [{"role": "user", "content": request}], "max_tokens": _MOST_TOKENS}
    pauses = iter(PAUSES)
    async with aiohttp.ClientSession(
        connector=http.connector(settings.url),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=aiohttp.ClientTimeout(settings.seconds),
    ) as session:
        while True:
            # A redirect would take the FAQ to a server that the owner did not name.
            async with session.post(f"{settings.url}/chat/completions", json=body, allow_redirects=False) as response:
                status, reply = response.status, await _json_of(response)
                wait = response.headers.get("Retry-After", "")
            if status == 200 and not reply.get("error"):
                return _content(reply)
            said = _complaint(reply, key)
            # OpenAI's newer models refuse this limit by name, and other servers one that exceeds their memory.
            if status == 400 and "max_tokens" in said and body.pop("max_tokens", None):
                continue
            pause = max(next(pauses, LONGEST_PAUSE + 1), int(wait) if wait.isdecimal() and len(wait) < 9 else 0)
            if status not in (429, 500, 502, 503, 504) or pause > LONGEST_PAUSE:
                advice = _ADVICE.get(status, "Check it, and url and model under [assistant].")
                raise _Refused(f"answered with error {status}{f' ({shorten(said, 200)})' if said else ''}. {advice}")
            progress(f"The assistant answered with error {status}. Trying again in {pause} s.")
            await asyncio.sleep(pause)


async def _json_of(response: aiohttp.ClientResponse) -> dict[str, Any]:
    """Empty for anything but a JSON object."""
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > _LARGEST_REPLY:
            raise _Refused(
                f"sent more than the limit of {_LARGEST_REPLY // 1_000_000} MB. Check url under [assistant]."
            )
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def _content(reply: dict[str, Any]) -> str:
    match reply:
        case {"choices": [{"message": {"content": str(text)}, **choice}, *_]}:
            # The last line of a reply that was cut off may end in half a tag, which is another intent's.
            return text.rpartition("\n")[0] if choice.get("finish_reason") == "length" else text
        case {"choices": [{"message": dict()}, *_]}:
            return ""
    raise _Refused(f"did not answer as an OpenAI-compatible server does. {_ADVICE[404]}")


def _complaint(reply: dict[str, Any], key: str) -> str:
    """Some servers quote the key that they refuse."""
    match reply:
        case {"error": {"message": str(text)}} | {"error": str(text)} | {"message": str(text)} | {"detail": str(text)}:
            return text.replace(key, "[hidden]") if key else text
    return ""
