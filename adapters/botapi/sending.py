"""Delivering replies to Telegram, within its limits."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from telegram import LinkPreviewOptions, ReplyParameters
from telegram.error import BadRequest, ChatMigrated, TelegramError

from adapters.base import Chat, Core, Event, Reply, SetupError, Undeliverable, well_formed
from adapters.botapi.client import Client, sorting_errors
from adapters.botapi.rendering import Part, keyboard, render, render_plain
from adapters.markup import plain
from adapters.network import persist
from adapters.pacing import ChatPaces, Pace
from adapters.splitting import shorten

T = TypeVar("T")
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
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
        except (TelegramError, SetupError) as error:
            raise Undeliverable(str(error)) from None

    async def _post(self, chat: Chat, reply: Reply, quoting: str | None) -> None:
        try:
            await self._send(chat, render(reply), quoting)
        except BadRequest as error:
            if not _BAD_ENTITY.search(error.message):
                raise
            await self._send(chat, render_plain(reply), quoting)

    async def _send(self, chat: Chat, parts: Sequence[Part], quoting: str | None = None) -> None:
        for part in parts:
            send = partial(
                self._client.send_message,
                int(chat.id),
                part.text,
                entities=part.entities or None,
                reply_markup=part.keyboard,
                message_thread_id=int(chat.topic) if chat.topic else None,
                reply_parameters=ReplyParameters(int(quoting), allow_sending_without_reply=True) if quoting else None,
                link_preview_options=None if part.preview else _NO_PREVIEW,
            )
            await self.request(send, chat)
            quoting = None

    async def _replace(self, event: Event, reply: Reply) -> bool:
        """False if the message can no longer be edited. A reply with no text changes only the buttons."""
        chat, message = int(event.chat.id), int(event.route["message"])
        parts = render(reply)
        if parts:
            edit = partial(
                self._client.edit_message_text,
                parts[0].text,
                chat,
                message,
                entities=parts[0].entities or None,
                reply_markup=parts[0].keyboard,
                link_preview_options=None if parts[0].preview else _NO_PREVIEW,
            )
        else:
            edit = partial(self._client.edit_message_reply_markup, chat, message, reply_markup=keyboard(reply))
        try:
            await self.request(edit, event.chat)
            await self._send(event.chat, parts[1:])
        except (TelegramError, SetupError) as error:
            return "not modified" in str(error)
        return True

    async def _acknowledge(self, event: Event, toasts: Sequence[str]) -> None:
        """Stops the button's spinner. It gives up by itself, so a late or failed attempt is not worth repeating."""
        text = shorten(well_formed(plain("\n".join(toasts))), 200)
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(5):
                await self._client.answer_callback_query(event.route["query"], text or None)
