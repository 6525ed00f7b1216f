"""Telegram, through python-telegram-bot."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic, time
from typing import TypeVar

from telegram import User
from telegram.error import NetworkError, TelegramError

from adapters.base import Channel, Chat, Core, Event, Person, Profile, Reply, SetupError, Status, Undeliverable
from adapters.network import Errands, Json, Transient, hand_over, wait_out
from adapters.settings import TelegramSettings
from adapters.telegram import webhook
from adapters.telegram.client import UPDATES, Client, sorting_errors
from adapters.telegram.menu import Menu
from adapters.telegram.sending import Sender
from adapters.telegram.updates import PLATFORM, Reader, belongs, deafness, person

log = logging.getLogger(__name__)
T = TypeVar("T")

WEBHOOK_CHECK = 20.0
"""Seconds between asking Telegram how the webhook is doing."""
_DAY = 24 * 3600


class TelegramAdapter:
    platform = PLATFORM

    def __init__(self, settings: TelegramSettings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._me: User | None = None
        self._healthy = False
        self._errands = Errands()

    @property
    def status(self) -> Status:
        return Status(self._healthy, self._me.username or "", deafness(self._me)) if self._me else Status(False)

    async def open(self, core: Core) -> None:
        self._core = core
        self._client = client = Client(self._settings)
        try:
            self._me = await self._insist(client.get_me)
        except BaseException:
            await self.close()
            raise
        self._reader = Reader(self._me, core)
        self._sender = Sender(client, core, self._settings.max_messages_per_second, lambda: not self._healthy)
        self._menu = Menu(client, self._sender, core, self._errands)
        self._menu.publish()

    async def listen(self) -> None:
        assert self._client
        try:
            await (self._serve_webhook if self._settings.webhook_url else self._poll)(self._client)
        finally:
            self._healthy = False

    async def reply(self, event: Event, replies: Sequence[Reply]) -> None:
        await self._sender.answer(event, replies)

    async def send(self, to: Chat | Person, reply: Reply) -> None:
        await self._sender.post(to if isinstance(to, Chat) else Chat(to.id), reply)

    async def member(self, community: str, user: str) -> Person | None:
        assert self._client
        try:
            found = await self._sender.request(partial(self._client.get_chat_member, int(community), int(user)))
        except (TelegramError, SetupError, Undeliverable):
            return None
        return person(found.user) if belongs(found) else None

    async def channels(self, community: str) -> Sequence[Channel]:
        return ()

    async def close(self) -> None:
        await self._errands.cancel()
        if self._client:
            await self._client.request.shutdown()

    async def _poll(self, client: Client) -> None:
        """The next poll's offset confirms a batch, so it moves only once the batch is committed.

        The library's own `Updater` confirms first, and a crash then loses what it had queued.
        """
        with suppress(TelegramError):
            await client.delete_webhook()
        offset: int | None = None
        heard, reachable = monotonic(), True

        async def receive() -> list[Json]:
            nonlocal reachable
            try:  # During an outage, a poll that returns at once shows its end sooner.
                updates = await client.poll(offset, wait=reachable)
            except NetworkError:
                reachable = False
                raise
            reachable = True
            await self._commit(updates)
            return updates

        while True:
            if updates := await self._insist(receive):
                offset, heard = updates[-1]["update_id"] + 1, monotonic()
                continue
            if monotonic() - heard > _DAY:  # After a quiet week, update ids start again at random.
                offset = None
            await asyncio.sleep(0.01)  # A server that holds no poll open must not make this spin.

    async def _serve_webhook(self, client: Client) -> None:
        url, secret = self._settings.webhook_url, self._settings.webhook_secret.get_secret_value()

        async def register() -> None:
            try:
                with sorting_errors():
                    await client.set_webhook(url, allowed_updates=UPDATES, secret_token=secret)
            except TelegramError as error:
                raise SetupError(f"Telegram refused webhook_url under [telegram]: {error}") from None

        async with webhook.serving(self._settings, self._commit):
            await self._insist(register)
            while True:
                await asyncio.sleep(WEBHOOK_CHECK)
                info = await self._insist(client.get_webhook_info)
                if not info.url:
                    log.warning("Telegram: another program removed the webhook. Setting it again.")
                    await self._insist(register)
                elif info.url != url:
                    log.warning("Telegram: another program pointed the webhook elsewhere. Stop it and restart Myna.")
                    self._healthy = False
                elif info.last_error_date and time() - info.last_error_date.timestamp() < WEBHOOK_CHECK:
                    log.warning("Telegram cannot reach webhook_url: %s", info.last_error_message)

    async def _commit(self, updates: Sequence[Json]) -> None:
        if events := [event for update in updates if (event := self._reader.read(update))]:
            await hand_over(self._core, events)
            self._menu.refresh(event.sender.id for event in events if event.chat.private)

    async def _insist(self, call: Callable[[], Awaitable[T]]) -> T:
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


async def profile(settings: TelegramSettings) -> Profile:
    """Asks Telegram once whose token this is, without disturbing a running bot. Raises `SetupError`."""
    client = Client(settings)
    try:
        with sorting_errors():
            me = await client.get_me()
    except (Transient, TelegramError) as error:
        raise SetupError(f"Cannot reach Telegram: {error}. Check the network, and api_url under [telegram].") from None
    finally:
        await client.request.shutdown()
    return Profile(me.username or "", f"https://t.me/{me.username}", deafness(me))
