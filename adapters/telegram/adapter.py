"""Telegram: signing in, receiving updates by polling or by webhook, and asking about people and chats."""

import asyncio
import hmac
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from time import monotonic, time
from typing import TypeVar
from urllib.parse import urlsplit

from aiohttp import web
from telegram import Bot, ChatMember, ChatMemberRestricted, User
from telegram.error import BadRequest, Conflict, Forbidden, NetworkError, TelegramError

from adapters import http
from adapters.base import (
    NO_ACCESS,
    Access,
    Attachment,
    BotMessage,
    Channel,
    Chat,
    Core,
    Event,
    Person,
    Profile,
    Reply,
    SetupError,
    Status,
    Undeliverable,
)
from adapters.network import DAY, Json, TaskSet, Transient, commit_events, wait_out
from adapters.settings import TelegramSettings
from adapters.telegram.client import LONG_POLL, UPDATES, connect, sorting_errors
from adapters.telegram.events import PLATFORM, Reader, belongs, deafness, person
from adapters.telegram.rendering import person_link
from adapters.telegram.sending import Menu, Sender

log = logging.getLogger(__name__)
T = TypeVar("T")

WEBHOOK_CHECK = 20.0
"""Seconds between asking Telegram how the webhook is doing."""
MIGRATION_WAIT = 3.0
"""Seconds for which an arrival in a supergroup waits to see whether it is only an old group under a new id."""
_SUPERGROUP = "-100"


class TelegramAdapter:
    platform = PLATFORM

    def __init__(self, settings: TelegramSettings) -> None:
        self._settings = settings
        self._me: User | None = None
        self._bot: Bot | None = None
        self._healthy = False
        self._tasks = TaskSet()
        self._arrivals: dict[str, Event] = {}
        """Those that wait for `MIGRATION_WAIT`, by chat."""
        self._migrated: set[str] = set()

    @property
    def status(self) -> Status:
        return Status(self._healthy, self._me.username or "", deafness(self._me)) if self._me else Status(False)

    async def open(self, core: Core) -> None:
        self._core = core
        self._bot = bot = connect(self._settings)
        try:
            self._me = await self._until_it_works(bot.get_me)
        except BaseException:
            await self.close()
            raise
        self._reader = Reader(self._me, core)
        self._sender = Sender(bot, core, self._settings.max_messages_per_second, lambda: not self._healthy)
        self._menu = Menu(bot, self._sender, core, self._tasks)
        self._menu.publish()

    async def listen(self) -> None:
        assert self._bot
        try:
            await (self._serve_webhook if self._settings.webhook_url else self._poll)(self._bot)
        finally:
            self._healthy = False

    async def reply(self, event: Event, replies: Sequence[Reply]) -> list[list[BotMessage]]:
        return await self._sender.answer(event, replies)

    async def send(self, to: Chat | Person, reply: Reply, quoting: str = "") -> list[BotMessage]:
        return await self._sender.post(to if isinstance(to, Chat) else Chat(to.id), reply, quoting)

    async def rewrite(self, message: BotMessage, reply: Reply) -> list[BotMessage]:
        return await self._sender.rewrite(message, reply)

    async def delete(self, message: BotMessage) -> None:
        await self._sender.delete(message)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes | None:
        assert self._bot
        if attachment.size > limit:
            return None
        try:
            with sorting_errors():
                file = await self._bot.do_api_request("getFile", {"file_id": attachment.source})
        except (TelegramError, SetupError, Transient):
            return None
        root = f"{self._settings.api_url.rstrip('/')}/file/bot{self._settings.token.get_secret_value()}"
        return await http.download(f"{root}/{file['file_path']}", limit) if "file_path" in file else None

    async def access(self, where: Chat | Event, role: str = "") -> Access | None:
        assert self._bot
        return await _access(self._bot, where.chat if isinstance(where, Event) else where)

    def person_link(self, person: Person) -> str:
        return person_link(person)

    def message_link(self, chat: Chat, message_id: str) -> str:
        """Only a supergroup's messages have addresses."""
        if not chat.id.startswith(_SUPERGROUP):
            return ""
        topic = f"{chat.topic}/" if chat.topic.isdigit() else ""
        return f"https://t.me/c/{chat.id.removeprefix(_SUPERGROUP)}/{topic}{message_id}"

    async def member(self, community: str, user: str) -> Person | None:
        assert self._bot
        try:
            found = await self._sender.request(partial(self._bot.get_chat_member, int(community), int(user)))
        except (TelegramError, SetupError, Undeliverable):
            return None
        return person(found.user) if belongs(found) else None

    async def channels(self, community: str) -> Sequence[Channel]:
        return ()

    async def close(self) -> None:
        await self._tasks.cancel()
        if self._bot:
            await self._bot.request.shutdown()

    async def _poll(self, bot: Bot) -> None:
        """The next poll's offset confirms a batch, so it moves only once the batch is committed.

        The library's own `Updater` confirms first, and a crash then loses what it had queued.
        """
        with suppress(TelegramError):
            await bot.delete_webhook()
        offset: int | None = None
        heard, reachable = monotonic(), True

        async def receive() -> list[Json]:
            nonlocal reachable
            # During an outage, a poll that returns at once shows its end sooner.
            wanted = {"offset": offset, "timeout": LONG_POLL if reachable else 0, "allowed_updates": UPDATES}
            try:
                updates: list[Json] = await bot.do_api_request("getUpdates", wanted)
            except Conflict:
                # It may be a webhook, which would stay for ever, or a second poller, which only its owner can stop.
                with suppress(TelegramError):
                    await bot.delete_webhook()
                raise Transient(
                    "another program is receiving this bot's messages; stop it, or use another token"
                ) from None
            except NetworkError:
                reachable = False
                raise
            reachable = True
            await self._commit(updates)
            return updates

        while True:
            if updates := await self._until_it_works(receive):
                offset, heard = updates[-1]["update_id"] + 1, monotonic()
                continue
            if monotonic() - heard > DAY:  # After a quiet week, update ids start again at random.
                offset = None
            await asyncio.sleep(0.01)  # A server that holds no poll open must not make this spin.

    async def _serve_webhook(self, bot: Bot) -> None:
        url, secret = self._settings.webhook_url, self._settings.webhook_secret.get_secret_value()

        async def register() -> None:
            try:
                with sorting_errors():
                    await bot.set_webhook(url, allowed_updates=UPDATES, secret_token=secret)
            except TelegramError as error:
                raise SetupError(f"Telegram refused webhook_url under [telegram]: {error}") from None

        async with _webhook_server(self._settings, self._commit):
            await self._until_it_works(register)
            while True:
                await asyncio.sleep(WEBHOOK_CHECK)
                info = await self._until_it_works(bot.get_webhook_info)
                if not info.url:
                    log.warning("Telegram: another program removed the webhook. Setting it again.")
                    await self._until_it_works(register)
                elif info.url != url:
                    log.warning("Telegram: another program pointed the webhook elsewhere. Stop it and restart Myna.")
                    self._healthy = False
                elif info.last_error_date and time() - info.last_error_date.timestamp() < WEBHOOK_CHECK:
                    log.warning("Telegram cannot reach webhook_url: %s", info.last_error_message)

    async def _commit(self, updates: Sequence[Json]) -> None:
        read = (self._reader.read(update) for update in updates)
        events = [event for each in read if each and (event := self._unless_migration(each))]
        if any(event.alias for event in events):
            events = await asyncio.gather(*map(self._with_true_alias, events))
        if events:
            await commit_events(self._core, events)
            self._menu.refresh(event.sender.id for event in events if event.chat.private)

    def _unless_migration(self, event: Event) -> Event | None:
        """When a group becomes a supergroup, Telegram may say that the bot has joined the new one before it says why.

        A true arrival is told twice, so that one seldom has to wait.
        """
        if event.kind == "moved":
            self._migrated.add(event.text)
            self._arrivals.pop(event.text, None)
        if event.kind != "joined" or not event.chat.id.startswith(_SUPERGROUP):
            return event
        if event.chat.id in self._migrated:
            self._migrated.remove(event.chat.id)
        elif event.chat.id in self._arrivals:
            return self._arrivals.pop(event.chat.id)
        else:
            self._arrivals[event.chat.id] = event
            self._tasks.start(self._arrive_later(event.chat.id))
        return None

    async def _arrive_later(self, chat: str) -> None:
        await asyncio.sleep(MIGRATION_WAIT)
        if event := self._arrivals.pop(chat, None):
            await wait_out("Telegram", partial(commit_events, self._core, [event]))

    async def _with_true_alias(self, event: Event) -> Event:
        """A press names the real user, even of an admin whose messages come from the group or from their channel."""
        assert self._bot
        if not event.alias:
            return event
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(2):
                member = await self._bot.get_chat_member(int(event.alias.id), int(event.sender.id))
            is_admin = member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR)
            if is_admin and (event.alias.id != event.chat.id or getattr(member, "is_anonymous", False)):
                return event
        return replace(event, alias=None)

    async def _until_it_works(self, call: Callable[[], Awaitable[T]]) -> T:
        """Makes a call that the bot's health depends on."""

        async def attempt() -> T:
            try:
                with sorting_errors():
                    result = await call()
            except (Transient, TelegramError) as error:
                self._healthy = False
                raise Transient(str(error), getattr(error, "wait", 0)) from None
            self._healthy = True
            return result

        return await wait_out("Telegram", attempt)


@asynccontextmanager
async def _webhook_server(
    settings: TelegramSettings, commit: Callable[[Sequence[Json]], Awaitable[None]]
) -> AsyncIterator[None]:
    """Takes updates on any path, as a proxy in front may keep or drop the one in `webhook_url`."""
    secret = settings.webhook_secret.get_secret_value().encode()

    async def take(request: web.Request) -> web.Response:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(given.encode(errors="replace"), secret):
            return web.Response(status=403)
        try:
            update = await request.json()
        except (ValueError, RecursionError):
            return web.Response(status=400)
        try:
            await commit([update])
        except Transient as error:
            log.warning("Telegram: %s. It will post the message again.", error)
            return web.Response(status=503)
        return web.Response()

    app = web.Application()
    app.router.add_post("/{path:.*}", take)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.webhook_host, settings.webhook_port).start()
        except OSError as error:
            raise SetupError(
                f"Cannot listen on {settings.webhook_host}:{settings.webhook_port} ({error.strerror}). "
                "Change webhook_host or webhook_port under [telegram]."
            ) from None
        yield
    finally:
        await runner.cleanup()


async def profile(settings: TelegramSettings) -> Profile:
    """Asks Telegram once whose token this is, without disturbing a running bot. Raises `SetupError`."""
    async with _signed_in(settings) as bot:
        webhook = ""
        with suppress(TelegramError):
            webhook = (await bot.get_webhook_info()).url
        foreign = "" if webhook == settings.webhook_url else urlsplit(webhook).hostname or ""
        return Profile(bot.username, f"https://t.me/{bot.username}", deafness(bot.bot), foreign)


async def access(settings: TelegramSettings, chat: Chat, role: str = "") -> Access | None:
    """As `Adapter.access`, with no bot running. Raises `SetupError`."""
    async with _signed_in(settings) as bot:
        return await _access(bot, chat)


@asynccontextmanager
async def _signed_in(settings: TelegramSettings) -> AsyncIterator[Bot]:
    bot = connect(settings)
    try:
        with sorting_errors():
            await bot.get_me()
        yield bot
    except (Transient, TelegramError) as error:
        raise SetupError(f"Cannot reach Telegram: {error}. {http.advice(PLATFORM, settings.api_url)}") from None
    finally:
        await bot.request.shutdown()


async def _access(bot: Bot, chat: Chat) -> Access | None:
    if chat.private:
        return Access()
    try:
        me = await bot.get_chat_member(int(chat.id), bot.id)
        if not belongs(me):
            return NO_ACCESS
        if me.status == ChatMember.ADMINISTRATOR:
            return Access()
        if isinstance(me, ChatMemberRestricted):
            may = me.to_dict()
        else:
            may = (await bot.do_api_request("getChat", {"chat_id": int(chat.id)})).get("permissions", {})
    except (BadRequest, Forbidden):
        return NO_ACCESS
    except TelegramError:
        return None
    attach = may.get("can_send_photos", True) and may.get("can_send_documents", True)
    return Access(write=may.get("can_send_messages", True), attach=attach)
