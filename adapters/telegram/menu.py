"""The list of commands behind Telegram's menu button."""

import logging
from collections.abc import Iterable
from functools import partial

from telegram import BotCommand, BotCommandScope, BotCommandScopeChat
from telegram.error import TelegramError

from adapters.base import Core, SetupError, Undeliverable
from adapters.network import Errands
from adapters.splitting import shorten
from adapters.telegram.client import Client
from adapters.telegram.sending import Sender
from adapters.telegram.updates import PLATFORM

log = logging.getLogger(__name__)


class Menu:
    """Members see their commands, and staff see all of them in their private chat. Commands work without it."""

    def __init__(self, client: Client, sender: Sender, core: Core, errands: Errands) -> None:
        self._client, self._sender, self._core, self._errands = client, sender, core, errands
        self._staff: set[str] = set()

    def publish(self) -> None:
        self._errands.start(self._show(None, staff=False))
        self.refresh(self._core.staff(PLATFORM))

    def refresh(self, users: Iterable[str]) -> None:
        """Brings the menus of these people in line with their roles."""
        staff = self._core.staff(PLATFORM)
        for user in users:
            if (user in staff) != (user in self._staff):
                self._staff ^= {user}
                self._errands.start(self._show(user, staff=user in staff))

    async def _show(self, user: str | None, *, staff: bool) -> None:
        entries = [entry for entry in self._core.menu if staff or not entry.staff]
        scope: BotCommandScope | None = BotCommandScopeChat(int(user)) if user else None
        try:
            for language in sorted({"en"}.union(*(entry.help for entry in entries))):
                commands = [BotCommand(e.name, shorten(e.help.get(language) or e.help["en"], 256)) for e in entries]
                code = None if language == "en" else language
                await self._sender.request(partial(self._client.set_my_commands, commands, scope, code))
        except (TelegramError, SetupError, Undeliverable) as error:
            if user:  # Telegram knows no such chat until they write to the bot, which brings this back.
                self._staff.discard(user)
            else:
                log.warning("Telegram: could not publish the command menu (%s). Commands still work.", error)
