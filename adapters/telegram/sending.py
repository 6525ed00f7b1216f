"""Delivering replies and the command menu to Telegram, within its limits."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from telegram import Bot, BotCommand, BotCommandScope, BotCommandScopeChat, InputFile
from telegram.error import BadRequest, ChatMigrated, TelegramError

from adapters.base import BotMessage, Chat, Core, Event, File, Reply, SetupError, Undeliverable, well_formed
from adapters.markup import plain
from adapters.network import Json, TaskSet, delivering, persist
from adapters.pacing import ChatPaces, Pace
from adapters.splitting import shorten
from adapters.telegram.client import sorting_errors
from adapters.telegram.events import DIRECT, PLATFORM
from adapters.telegram.rendering import Part, keyboard, render

log = logging.getLogger(__name__)
T = TypeVar("T")
Write = Callable[[str, Json], Awaitable[None]]
_BAD_ENTITY = re.compile(r"entit|url", re.IGNORECASE)
_PHOTOS = (".jpg", ".jpeg", ".png", ".webp")


class Sender:
    def __init__(self, bot: Bot, core: Core, per_second: float, outage: Callable[[], bool]) -> None:
        self._bot, self._core, self._outage = bot, core, outage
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

    async def answer(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        if event.kind == "press":
            await self._acknowledge(event, [reply.text for reply in replies if reply.mode == "toast"])
        return [await self._answer(event, reply) for reply in replies]

    async def post(self, chat: Chat, reply: Reply, quoting: str = "") -> list[BotMessage]:
        with delivering(TelegramError) as sent:
            await self._deliver(sent, chat, reply, quoting)
        return sent

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        with delivering(TelegramError) as sent:
            await self._deliver(sent, message.chat, reply, over=message)
        return sent

    async def delete(self, message: BotMessage) -> None:
        """Telegram allows it for 48 hours."""
        with delivering(TelegramError), _unless("to delete not found"):
            await self.request(partial(self._bot.delete_message, int(message.chat.id), int(message.id)))

    async def _answer(self, event: Event, reply: Reply) -> list[BotMessage]:
        chat, message = event.chat, event.route.get("message", "")
        if event.kind == "press" and reply.mode == "toast":
            return []
        if event.kind == "press" and reply.mode == "replace":
            try:
                return await self.rewrite(BotMessage(chat, message), reply)
            except Undeliverable as error:
                if error.sent:
                    raise
        if reply.mode != "private" or chat.private:
            # A press's message is the bot's own, and in a private chat it is plain who is being answered.
            quotes = chat.thread or (event.kind != "press" and not chat.private)
            return await self.post(chat, reply, reply.quoting or (message if quotes else ""))
        if event.sender.anonymous:
            raise Undeliverable("someone who writes anonymously cannot be answered in private")
        return await self.post(Chat(event.sender.id), reply)

    async def _deliver(
        self, sent: list[BotMessage], chat: Chat, reply: Reply, quoting: str = "", over: BotMessage | None = None
    ) -> None:
        """Adds each message to `sent`. The first goes `over` an old one, if that is given."""

        async def write(method: str, fields: Json) -> None:
            if over and method == "sendMessage" and not sent:
                await self._edit("editMessageText", over, fields)
                sent.append(over)
                return
            # Among a channel's comments, only a reply stays in the thread.
            anchor = (quoting or chat.thread) if chat.thread or not sent else ""
            sent.append(await self._send(method, sent[-1].chat if sent else chat, fields, anchor))

        parts, buttons = render(reply), keyboard(reply)
        if over and not parts:
            await self._edit("editMessageReplyMarkup", over, buttons)
            sent.append(over)
            buttons = {}
        for part in parts:
            await _write_part(write, part, buttons if part is parts[-1] else {})
        for file in reply.files:
            await _write_file(write, file, buttons if not parts and file is reply.files[-1] else {})

    async def _send(self, method: str, chat: Chat, fields: Json, quoting: str) -> BotMessage:
        place: Json = {}
        if chat.topic:
            key = "direct_messages_topic_id" if chat.topic.startswith(DIRECT) else "message_thread_id"
            place[key] = int(chat.topic.removeprefix(DIRECT))
        if quoting:
            place["reply_parameters"] = {"message_id": int(quoting), "allow_sending_without_reply": True}
        try:
            return BotMessage(chat, str((await self._call(method, chat, fields | place))["message_id"]))
        except ChatMigrated as moved:
            return await self._send(method, Chat(str(moved.new_chat_id), str(moved.new_chat_id)), fields, "")

    async def _edit(self, method: str, message: BotMessage, fields: Json) -> None:
        with _unless("not modified"):
            await self._call(method, message.chat, fields | {"message_id": int(message.id)})

    async def _call(self, method: str, chat: Chat, fields: Json) -> Any:
        return await self.request(partial(self._bot.do_api_request, method, {"chat_id": int(chat.id)} | fields), chat)

    async def _acknowledge(self, event: Event, toasts: Sequence[str]) -> None:
        """Stops the button's spinner. It gives up by itself, so a late or failed attempt is not worth repeating."""
        text = shorten(well_formed(plain("\n".join(toasts))), 200)
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(5):
                await self._bot.answer_callback_query(event.route["query"], text or None)


async def _write_part(write: Write, part: Part, buttons: Json) -> None:
    try:
        await write("sendMessage", part.fields() | buttons)
    except BadRequest as error:
        if not _BAD_ENTITY.search(error.message):
            raise
        pieces = part.plain_fields()
        for fields in pieces:
            await write("sendMessage", fields | (buttons if fields is pieces[-1] else {}))


async def _write_file(write: Write, file: File, buttons: Json) -> None:
    upload = InputFile(file.data, file.name)
    if file.name.lower().endswith(_PHOTOS):
        with suppress(BadRequest):  # A very long or very large picture is taken only as a file.
            await write("sendPhoto", {"photo": upload} | buttons)
            return
    await write("sendDocument", {"document": upload} | buttons)


@contextmanager
def _unless(harmless: str) -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        if harmless not in error.message:
            raise


class Menu:
    """Members see their commands, and staff see all of them in their private chat. Commands work without it."""

    def __init__(self, bot: Bot, sender: Sender, core: Core, tasks: TaskSet) -> None:
        self._bot, self._sender, self._core, self._tasks = bot, sender, core, tasks
        self._staff: set[str] = set()

    def publish(self) -> None:
        self._tasks.start(self._show(None, staff=False))
        self.refresh(self._core.staff(PLATFORM))

    def refresh(self, users: Iterable[str]) -> None:
        """Brings the menus of these people in line with their roles."""
        staff = self._core.staff(PLATFORM)
        for user in users:
            if (user in staff) != (user in self._staff):
                self._staff ^= {user}
                self._tasks.start(self._show(user, staff=user in staff))

    async def _show(self, user: str | None, *, staff: bool) -> None:
        entries = [entry for entry in self._core.menu if staff or not entry.staff]
        scope: BotCommandScope | None = BotCommandScopeChat(int(user)) if user else None
        try:
            for language in sorted({"en"}.union(*(entry.help for entry in entries))):
                commands = [BotCommand(e.name, shorten(e.help.get(language) or e.help["en"], 256)) for e in entries]
                code = None if language == "en" else language
                await self._sender.request(partial(self._bot.set_my_commands, commands, scope, code))
        except (TelegramError, SetupError, Undeliverable) as error:
            if user:  # Telegram knows no such chat until they write to the bot, which brings this back.
                self._staff.discard(user)
            else:
                log.warning("Telegram: could not publish the command menu (%s). Commands still work.", error)
