"""Slowing a member who floods the bot, and the backlog after an outage.

Everyone's replies wait only behind their own, which is enough where replies are plentiful. Where a whole group
gets only a few a minute, one member also gets no more than a share of them, and so do all late questions together.
"""

from collections import OrderedDict

from adapters.base import Event
from adapters.registry import PLATFORMS
from bot.people import join_key
from bot.serving.queues import lane_of
from bot.settings import Settings

BURST = 6
SECONDS_APART = 10.0
LATE_SECONDS_APART = 5.0
_REMEMBERED = 10_000


class FloodGuard:
    def __init__(self, settings: Settings) -> None:
        scarce = (name for name, platform in PLATFORMS.items() if platform.scarce_group_replies)
        self._guarded = {name for name in scarce if settings.platforms[name].max_messages_per_second}
        self._paid_up_at: OrderedDict[str, float] = OrderedDict()

    def delay(self, event: Event, now: float) -> float:
        """Counts a reply to this event toward its sender's share, and returns the seconds that it should wait."""
        return self._count(event, lane_of(event), SECONDS_APART, now)

    def delay_of_late(self, event: Event, now: float) -> float:
        """The same for the share that a group's late questions have between them."""
        return self._count(event, join_key(event.platform, event.chat.id), LATE_SECONDS_APART, now)

    def _count(self, event: Event, share: str, apart: float, now: float) -> float:
        if event.platform not in self._guarded or event.chat.private:
            return 0
        paid_up = self._paid_up_at[share] = max(now, self._paid_up_at.pop(share, now)) + apart
        if len(self._paid_up_at) > _REMEMBERED:
            self._paid_up_at.popitem(last=False)
        return max(0, paid_up - now - BURST * apart)
