"""Choosing one of an intent's responses."""

import random
import threading
from collections import OrderedDict
from collections.abc import Sequence

_REMEMBERED = 10_000


class Rotation:
    """Picks at random, but never the same response twice running in one place."""

    def __init__(self) -> None:
        self._last: OrderedDict[object, str] = OrderedDict()
        self._lock = threading.Lock()

    def pick(self, place: object, responses: Sequence[str]) -> str:
        if not responses[1:]:
            return "".join(responses)
        with self._lock:
            last = self._last.pop(place, None)
            self._last[place] = choice = random.choice([text for text in responses if text != last] or responses)
            if len(self._last) > _REMEMBERED:
                self._last.popitem(last=False)
        return choice
