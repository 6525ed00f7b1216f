"""Delivering replies and the command menu to Discord, as ordinary messages or as the answer to an interaction."""

import io
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from time import time
from typing import TypeVar

import discord
from discord import AppCommandOptionType, AppCommandType

from adapters import http
from adapters.base import (
    BotMessage,
    Button,
    Chat,
    Core,
    Event,
    File,
    MenuEntry,
    Person,
    Reply,
    SetupError,
    TokenRejected,
    Undeliverable,
    well_formed,
)
from adapters.discord import internals
from adapters.discord.internals import BAD_TOKEN, ORIGINAL
from adapters.discord.rendering import render
from adapters.network import Json, Transient, delivering, persist
from adapters.pacing import Pace
from adapters.splitting import shorten

log = logging.getLogger(__name__)
T = TypeVar("T")

_CANNOT_READ_HISTORY = 160002
_MOST_FILES = 10
_LOCALES = {"ko": "ko", "zh": "zh-CN"}
_NOBODY = discord.AllowedMentions.none()


@dataclass(frozen=True)
class _Part:
    """One message of a reply."""

    content: str = ""
    mentions: discord.AllowedMentions = _NOBODY
    buttons: Sequence[Sequence[Button]] = ()
    files: Sequence[File] = ()

    def to_send(self) -> Json:
        """Made anew for each attempt, since the library closes the files."""
        arguments: Json = {"content": self.content, "allowed_mentions": self.mentions}
        if self.buttons:
            arguments["view"] = _view(self.buttons)
        if self.files:
            arguments["files"] = [discord.File(io.BytesIO(file.data), file.name) for file in self.files]
        return arguments

    def to_edit(self) -> Json:
        if not (self.content or self.files):
            return {"view": _view(self.buttons), "allowed_mentions": _NOBODY}
        arguments = {"view": None} | self.to_send()
        arguments["attachments"] = arguments.pop("files", [])
        return arguments


class Sender:
    def __init__(self, client: discord.Client, core: Core, per_second: float, outage: Callable[[], bool]) -> None:
        self._client, self._core, self._outage = client, core, outage
        self._overall = Pace(1, 1 / per_second) if per_second else None

    async def request(self, call: Callable[[], Awaitable[T]], *, by_token: bool = False) -> T:
        """A request by an interaction's token counts against none of the bot's limits."""

        async def attempt() -> T:
            if self._overall and not by_token:
                await self._overall.turn(self._core.processes)
            with sorting_errors(by_token=by_token):
                return await call()

        return await persist(attempt, self._outage)

    async def answer(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        hook = None
        if time() < float(event.route.get("until", 0)):
            hook = internals.follow_ups(self._client, int(event.route["application"]), event.route["token"])
        # Until it is edited or deleted, a deferred command shows that the bot is thinking.
        thinking, results = event.kind == "command", []
        for reply in replies:
            parts = _parts(reply)
            hidden = "hidden" in event.route or (reply.mode == "private" and not event.chat.private)
            toast = event.kind == "press" and reply.mode == "toast"
            with delivering(discord.HTTPException) as sent:
                if hook and reply.quoting and reply.mode == "post" and not hidden:
                    # An interaction's answer cannot reply to a message, but it works where the channel refuses the bot.
                    with suppress(discord.Forbidden):
                        await self._post(sent, event.chat, parts, reply.quoting)
                    del parts[: len(sent)]
                first, thinking = thinking, thinking and not parts
                if hook:
                    with suppress(discord.HTTPException, Undeliverable):
                        await self._follow_up(sent, hook, event, reply, parts, hidden=hidden or toast, thinking=first)
                if parts and not toast:
                    quoting = reply.quoting or ("" if event.chat.private else event.route.get("message", ""))
                    await self._post(sent, event.sender if hidden else event.chat, parts, "" if hidden else quoting)
            results.append(sent)
        if hook and thinking:
            with suppress(discord.HTTPException, Undeliverable):
                await self.request(lambda: hook.delete_message(ORIGINAL), by_token=True)
        return results

    async def post(self, to: Chat | Person, reply: Reply, quoting: str) -> list[BotMessage]:
        with delivering(discord.HTTPException) as sent:
            await self._post(sent, to, _parts(reply), quoting)
        return sent

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        first, *others = _parts(reply) or [_Part(buttons=reply.buttons)]
        with delivering(discord.HTTPException) as sent:
            await self.request(lambda: self._message(message).edit(**first.to_edit()))
            sent.append(message)
            await self._post(sent, message.chat, others, "")
        return sent

    async def delete(self, message: BotMessage) -> None:
        with delivering(discord.HTTPException), suppress(discord.NotFound):
            await self.request(self._message(message).delete)

    async def publish_menu(self, application: int) -> None:
        """Replaces the whole list. Only a command that is new counts against Discord's daily limit."""
        try:
            await self.request(lambda: internals.publish(self._client, application, list(_commands(self._core.menu))))
        except (discord.HTTPException, SetupError, Undeliverable) as error:
            log.warning("Discord: could not publish the slash commands (%s). Typed commands still work.", error)

    def _message(self, message: BotMessage) -> discord.PartialMessage:
        return self._client.get_partial_messageable(int(message.chat.id)).get_partial_message(int(message.id))

    async def _post(self, sent: list[BotMessage], to: Chat | Person, parts: Sequence[_Part], quoting: str) -> None:
        if isinstance(to, Person):
            user = discord.Object(to.id)
            to = Chat(str((await self.request(lambda: self._client.create_dm(user))).id))
        for part in parts:
            try:
                sent.append(await self._create(to, part, quoting))
            except discord.HTTPException as error:
                # The bot may lack Attach Files, or the server's limit may be lower. The words can still go.
                if part.files and part.content and error.status in (403, 413):
                    sent.append(await self._create(to, replace(part, files=()), quoting))
                raise
            quoting = ""

    async def _create(self, chat: Chat, part: _Part, quoting: str) -> BotMessage:
        channel = self._client.get_partial_messageable(int(chat.id))
        # With the same nonce, a request that is repeated after a time-out still makes one message.
        options: Json = {"nonce": secrets.token_hex(12)}
        if quoting:
            options["reference"] = discord.MessageReference(
                message_id=int(quoting), channel_id=channel.id, fail_if_not_exists=False
            )
        try:
            return BotMessage(chat, str((await self.request(lambda: channel.send(**part.to_send(), **options))).id))
        except discord.HTTPException as error:
            if not quoting or error.code != _CANNOT_READ_HISTORY:
                raise
            return await self._create(chat, part, "")

    async def _follow_up(
        self,
        sent: list[BotMessage],
        hook: discord.Webhook,
        event: Event,
        reply: Reply,
        parts: list[_Part],
        *,
        hidden: bool,
        thinking: bool,
    ) -> None:
        """Takes each part off the list once it is delivered, so that the rest can go another way."""

        async def deliver(call: Callable[[], Awaitable[discord.WebhookMessage]]) -> None:
            message = await self.request(call, by_token=True)
            del parts[:1]
            if not hidden:
                sent.append(BotMessage(event.chat, str(message.id)))

        rewrites = event.kind == "press" and reply.mode == "replace"
        if rewrites or (thinking and parts and hidden == ("hidden" in event.route)):
            first = parts[0] if parts else _Part(buttons=reply.buttons)
            await deliver(lambda: hook.edit_message(ORIGINAL, **first.to_edit()))
        elif thinking and parts:  # The first follow-up would take the public message's place, and be public.
            await self.request(lambda: hook.delete_message(ORIGINAL), by_token=True)
        while parts:
            await deliver(lambda: hook.send(**parts[0].to_send(), ephemeral=hidden, wait=True))


@contextmanager
def sorting_errors(*, by_token: bool = False) -> Iterator[None]:
    """Raises `Transient` or `SetupError` where one fits. An `HTTPException` that gets out is a refusal."""
    try:
        yield
    except discord.LoginFailure:
        raise TokenRejected(BAD_TOKEN) from None
    except discord.HTTPException as error:
        if error.status == 401 and not by_token:
            raise TokenRejected(BAD_TOKEN) from None
        if error.status == 429:
            raise Transient("too many requests", float(error.response.headers.get("Retry-After", 1))) from None
        if error.status >= 500:
            raise Transient(f"the server answered HTTP {error.status}") from None
        raise
    except http.ERRORS as error:
        raise Transient(http.describe(error)) from None


def _parts(reply: Reply) -> list[_Part]:
    """Pings go with the first message, and the files and buttons with the last."""
    parts = [_Part(content) for content in render(reply)]
    for start in range(0, len(reply.files), _MOST_FILES):
        carrier = parts.pop() if parts and not start else _Part()
        parts.append(replace(carrier, files=reply.files[start : start + _MOST_FILES]))
    if parts and (reply.ping_role or reply.ping_person):
        roles = [discord.Object(reply.ping_role)] if reply.ping_role else []
        users = [discord.Object(reply.ping_person.id)] if reply.ping_person else []
        parts[0] = replace(parts[0], mentions=_NOBODY.merge(discord.AllowedMentions(roles=roles, users=users)))
    if parts and reply.buttons:
        parts[-1] = replace(parts[-1], buttons=reply.buttons)
    return parts


def _view(rows: Sequence[Sequence[Button]]) -> discord.ui.View:
    def shown(button: Button, place: str) -> tuple[str, str]:
        label = shorten(well_formed(button.label).strip() or "…", 80)
        return label, f"{place}{'?' if button.form else '!'}{button.payload}"

    filled = enumerate(filter(None, rows))
    return internals.Buttons([[shown(b, f"{down}{across}") for across, b in enumerate(row)] for down, row in filled])


def _commands(menu: Sequence[MenuEntry]) -> Iterator[Json]:
    """Staff commands are listed for all: Discord can hide them only by a server's permissions, which are not Myna's."""
    # In servers that added the bot and in its direct messages, not wherever a user takes it.
    places = {"contexts": [0, 1], "integration_types": [0]}
    for entry in menu:
        described = {
            "description": shorten(entry.help["en"], 100),
            "description_localizations": {
                locale: shorten(entry.help[language], 100)
                for language, locale in _LOCALES.items()
                if entry.help.get(language)
            },
        }
        option = {
            "type": AppCommandOptionType.string.value,
            "name": re.sub(r"[^\w-]+", "-", entry.argument.lower()).strip("-")[:32],
            "required": entry.required,
            "autocomplete": entry.completes,
        }
        options = [option | described] if entry.argument else []
        if entry.member:
            options.append({"type": AppCommandOptionType.user.value, "name": "member"} | described)
        yield {"type": AppCommandType.chat_input.value, "name": entry.name, "options": options} | described | places
        if entry.on_messages:
            yield {"type": AppCommandType.message.value, "name": entry.name.capitalize()} | places
