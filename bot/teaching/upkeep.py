"""Redoes slow work on the review queue when the queue or the model has changed, without making anyone wait."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from bot.app import Myna
from bot.store import questions, records
from bot.store.records import QueueState

FRESH_FOR = 5 * 60
"""How long slow work stands while questions come and go, unless the model changes or the queue grows by a tenth."""

_ONE_AT_A_TIME = threading.Lock()
"""Each piece of work takes up to 60 MB and a core."""


def keep_up(app: Myna, name: str, work: Callable[[], None], *, quick: bool) -> None:
    """Quick work is done at once. Other work is done in the background, by one process at a time."""
    model = app.knowledge.model
    with app.db.read() as connection:
        last = records.UPKEEP.get(connection, name)
        now = QueueState(
            model.version if model else None, questions.newest(connection), questions.count(connection), time.time()
        )
    if last and last.model == now.model:
        recent = now.time < last.time + FRESH_FOR and now.count <= 1.1 * last.count
        if last == now or (recent and not quick):
            return

    def do() -> None:
        work()
        with app.db.write() as connection:
            records.UPKEEP.put(connection, replace(now, time=time.time()), name)

    def do_unless_under_way() -> None:
        with app.db.lock(name, wait=False) as had:
            if had:
                with _ONE_AT_A_TIME:
                    do()

    if quick:
        do()
    else:
        app.platforms.in_background(do_unless_under_way)
