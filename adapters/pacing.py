"""Keeping within a platform's limits on how often something may be done."""

import asyncio
from collections import deque
from time import monotonic


class Pace:
    """Hands out turns in order, at most `turns` of them in any `seconds`."""

    def __init__(self, turns: int, seconds: float) -> None:
        self._turns, self._seconds = turns, seconds
        self._free_at: deque[float] = deque(maxlen=turns)

    @property
    def idle(self) -> bool:
        return not self._free_at or self._free_at[-1] <= monotonic()

    async def turn(self, sharers: int = 1) -> None:
        """`sharers` processes have the limit between them. If they outnumber the turns, each waits longer for one."""
        share = max(1, self._turns // sharers)
        now = monotonic()
        start = max(now, self._free_at[-share]) if len(self._free_at) >= share else now
        self._free_at.append(start + self._seconds * max(1, sharers / self._turns))
        if start > now:
            await asyncio.sleep(start - now)


class ChatPaces:
    """A pace for each chat that was written to lately."""

    def __init__(self, turns: int, seconds: float) -> None:
        self._limit = turns, seconds
        self._paces: dict[str, Pace] = {}
        self._sweep_at = 0

    async def turn(self, chat: str, sharers: int = 1) -> None:
        if len(self._paces) >= self._sweep_at:
            self._paces = {name: pace for name, pace in self._paces.items() if not pace.idle}
            self._sweep_at = 2 * len(self._paces) + 64
        pace = self._paces.setdefault(chat, Pace(*self._limit))
        await pace.turn(sharers)
