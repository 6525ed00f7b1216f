"""Slowing a member who floods the bot.

Everyone's replies wait only behind their own, which is enough where replies are plentiful. Where a whole group
gets only a few a minute, one member also gets no more than a share of them.
"""

import asyncio
import time
from collections import OrderedDict

from adapters.base import Event
from adapters.registry import PLATFORMS
from bot.people import conversation_of
from bot.settings import Settings

BURST = 6
SECONDS_APART = 10.0
_REMEMBERED = 10_000


class FloodGuard:
    def __init__(self, settings: Settings) -> None:
        scarce = (name for name, platform in PLATFORMS.items() if platform.scarce_group_replies)
        self._guarded = {name for name in scarce if settings.platforms[name].max_messages_per_second}
        self._paid_up_at: OrderedDict[str, float] = OrderedDict()

    def delay(self, event: Event, now: float) -> float:
        """Counts a reply to this event, and returns the seconds that it should wait."""
        if event.platform not in self._guarded or event.chat.private or event.kind == "press":
            return 0
        conversation = conversation_of(event)
        paid_up = self._paid_up_at[conversation] = max(now, self._paid_up_at.pop(conversation, now)) + SECONDS_APART
        if len(self._paid_up_at) > _REMEMBERED:
            self._paid_up_at.popitem(last=False)
        return max(0, paid_up - now - BURST * SECONDS_APART)

    async def slow(self, event: Event) -> None:
        if seconds := self.delay(event, time.monotonic()):
            await asyncio.sleep(seconds)
