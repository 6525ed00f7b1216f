"""Delivering replies to Telegram, within its limits."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from telegram.error import BadRequest, ChatMigrated, TelegramError

from adapters.base import Chat, Core, Event, Reply, Undeliverable, well_formed
from adapters.markup import plain
from adapters.network import Json, persist
from adapters.pacing import ChatPaces, Pace
from adapters.splitting import shorten
from adapters.telegram.client import Client, sorting_errors
from adapters.telegram.rendering import keyboard, render, render_plain

T = TypeVar("T")
_BAD_ENTITY = re.compile(r"entit|url", re.IGNORECASE)


class Sender:
    def __init__(self, client: Client, core: Core, per_second: float, outage: Callable[[], bool]) -> None:
        self._client, self._core, self._outage = client, core, outage
        self._overall = Pace(1, 1 / per_second) if per_second else None
        # Telegram allows about one message a second in a chat, with short bursts, and twenty a minute in a group.
        self._chats, self._groups = ChatPaces(3, 3), ChatPaces(20, 60)

    async def request(self, call: Callable[[], Awaitable[T]], to: Chat | None = None) -> T:
        """Makes a call that is paced if it writes `to` a chat. Telegram's refusal comes as a `TelegramError`."""

        async def attempt() -> T:
            if to and self._overall:
                if not to.private:
                    await self._groups.turn(to.id, self._core.processes)
                await self._chats.turn(to.id, 1 if to.private else self._core.processes)
                await self._overall.turn(self._core.processes)
            with sorting_errors():
                return await call()

        return await persist(attempt, self._outage)

    async def answer(self, event: Event, replies: Sequence[Reply]) -> None:
        if event.kind == "press":
            await self._acknowledge(event, [reply.text for reply in replies if reply.mode == "toast"])
        for reply in replies:
            if event.kind == "press" and reply.mode == "toast":
                continue
            if event.kind == "press" and reply.mode == "replace" and await self._replace(event, reply):
                continue
            if reply.mode != "private" or event.chat.private:
                # A press's message is the bot's own, and in a private chat it is plain who is being answered.
                quotes = event.kind != "press" and not event.chat.private
                await self.post(event.chat, reply, event.route.get("message") if quotes else None)
            elif event.sender.anonymous:
                raise Undeliverable("someone who writes anonymously cannot be answered in private")
            else:
                await self.post(Chat(event.sender.id), reply)

    async def post(self, chat: Chat, reply: Reply, quoting: str | None = None) -> None:
        try:
            await self._post(chat, reply, quoting)
        except ChatMigrated as moved:
            await self.post(Chat(str(moved.new_chat_id), str(moved.new_chat_id)), reply)
        except TelegramError as error:
            raise Undeliverable(str(error)) from None

    async def _post(self, chat: Chat, reply: Reply, quoting: str | None) -> None:
        try:
            await self._send(chat, render(reply), quoting)
        except BadRequest as error:
            if not _BAD_ENTITY.search(error.message):
                raise
            await self._send(chat, render_plain(reply), quoting)

    async def _send(self, chat: Chat, parts: Sequence[Json], quoting: str | None = None) -> None:
        place: Json = {"message_thread_id": int(chat.topic)} if chat.topic else {}
        for part in parts:
            if quoting:
                part["reply_parameters"] = {"message_id": int(quoting), "allow_sending_without_reply": True}
            await self._write("sendMessage", chat, part | place)
            quoting = None

    async def _replace(self, event: Event, reply: Reply) -> bool:
        """False if the message can no longer be edited. A reply with no text changes only the buttons."""
        parts = render(reply)
        method, change = ("editMessageText", parts[0]) if parts else ("editMessageReplyMarkup", keyboard(reply))
        try:
            await self._write(method, event.chat, change | {"message_id": int(event.route["message"])})
            await self._send(event.chat, parts[1:])
        except TelegramError as error:
            return "not modified" in error.message
        return True

    async def _write(self, method: str, chat: Chat, fields: Json) -> None:
        await self.request(partial(self._client.write, method, {"chat_id": int(chat.id)} | fields), chat)

    async def _acknowledge(self, event: Event, toasts: Sequence[str]) -> None:
        """Stops the button's spinner. It gives up by itself, so a late or failed attempt is not worth repeating."""
        text = shorten(well_formed(plain("\n".join(toasts))), 200)
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(5):
                await self._client.answer_callback_query(event.route["query"], text or None)
