"""Keeping within a platform's limits on how often something may be done."""

import asyncio
from collections import deque
from time import monotonic


class Pace:
    """Hands out turns in order, at most `turns` of them in any `seconds`."""

    def __init__(self, turns: int, seconds: float) -> None:
        self._seconds = seconds
        self._free_at: deque[float] = deque(maxlen=turns)

    @property
    def idle(self) -> bool:
        return not self._free_at or self._free_at[-1] <= monotonic()

    async def turn(self, sharers: int = 1) -> None:
        """`sharers` processes have the limit between them, so each one's turns come back that much later."""
        now = monotonic()
        start = max(now, self._free_at[0]) if len(self._free_at) == self._free_at.maxlen else now
        self._free_at.append(start + self._seconds * sharers)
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
