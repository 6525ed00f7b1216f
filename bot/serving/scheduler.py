"""What a running bot does by the clock."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

from adapters.base import Reply
from bot import sessions
from bot.app import Myna
from bot.commands.history import undo_button
from bot.i18n import lines, paragraphs, shorten
from bot.store import records
from bot.store.database import database_trouble, is_outage
from bot.teaching import faq_file, forgetting
from bot.teaching.stats import stats, summary

log = logging.getLogger(__name__)

DIGEST_HOUR = 9
"""By the machine's clock."""


class Scheduler:
    def __init__(self, app: Myna) -> None:
        self._app = app
        self._seen = self._file_state()
        self._read: object = None  # The file may have changed since the start, while the first model was trained.

    async def run(self) -> None:
        schedule = (
            (0.5, self._app.kb.refresh),
            (0.5, self.watch_file),
            (1, lambda: sessions.follow_staff(self._app.kb, self._app.settings)),
            (1, lambda: self._app.trainer.train_if_due()),
            (0.5, self._app.handovers.end_overdue),
            (1, self.tell_notices),
            (2, self._app.small_talk.refresh),
            (2, self._app.library.refresh),
            (10, self._app.library.index_if_due),
            (2, lambda: self._app.media.take_in(self._app.kb.current.index.files)),
            (2, self._app.drafter.draft_if_due),
            (2, self.try_writing),
            (5, lambda: forgetting.scrub(self._app.db)),
            (60, self.send_digest),
            (3600, lambda: forgetting.expire(self._app.db, self._app.settings)),
        )
        # A thread for each, so that one which waits holds up nothing else.
        in_thread = partial(asyncio.get_running_loop().run_in_executor, ThreadPoolExecutor(len(schedule)))
        await asyncio.gather(*(every(seconds, partial(in_thread, task)) for seconds, task in schedule))

    def try_writing(self) -> None:
        """So that a bot which nobody writes to also turns healthy again."""
        if not self._app.db.writable:
            with self._app.db.write() as connection:
                records.WRITE_PROBE.put(connection, True)

    def watch_file(self) -> None:
        """Reads the intents file once it has changed and come to rest, as an editor may save it in steps."""
        before, self._seen = self._seen, self._file_state()
        if self._seen != before or self._seen == self._read:
            return
        if problem := faq_file.take_in_or_keep(self._app.kb, self._app.settings):
            with self._app.db.write() as connection:
                # Once, however many processes read this file.
                if records.BROKEN_FILE_TOLD.claim(connection, True, str(self._seen)):
                    records.post_notice(connection, "notice.broken_file", cause=problem)
        self._read = self._seen

    def tell_notices(self) -> None:
        app = self._app
        if not any(
            table.admins and app.platforms.status(name).healthy for name, table in app.settings.platforms.items()
        ):
            return
        with app.db.read() as connection:
            keys = records.NOTICE.holders(connection)
        for key in keys:
            with app.db.write() as connection:
                notice = records.NOTICE.pop(connection, key)
            if notice:
                words, change = app.team.words, notice.values.get("change")
                undo = [[undo_button(words, change)]] if change else []
                app.team.tell_admins(Reply(words(notice.phrase, **notice.values), undo))

    def send_digest(self, now: datetime | None = None) -> None:
        app, now = self._app, now or datetime.now()
        team = app.kb.current.roster
        for platform, chat in team.moderators_chats.items():
            if not team.digest or now.hour < DIGEST_HOUR or not app.platforms.status(platform).healthy:
                continue
            with app.db.write() as connection:
                ours = records.DIGEST_SENT.claim(connection, True, f"{platform}:{now.date()}")
            if ours and (digest := _digest(app)) and not app.platforms.send(platform, chat, digest):
                app.team.tell_admins(digest)

    def _file_state(self) -> object:
        try:
            stat = self._app.settings.intents.stat()
        except OSError:
            return None
        return stat.st_mtime_ns, stat.st_size, stat.st_ino


async def every(seconds: float, task: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await task()
        except Exception as error:
            if is_outage(error):
                log.error("%s", database_trouble(error))
                await asyncio.sleep(2)
            else:
                log.exception("A periodic task failed.")
                await asyncio.sleep(30)
        await asyncio.sleep(seconds)


def _digest(app: Myna) -> Reply | None:
    """None after a day without questions."""
    words, figures = app.team.words, stats(app.kb, days=2)
    if not figures.asked and not figures.shadowed:
        return None
    app.review.regroup()
    found = [
        words("digest.topic", count=topic.people, text=shorten(topic.questions[0].text, 80))
        for topic in app.review.topics()[:3]
    ]
    return Reply(
        paragraphs(lines([words("digest.heading"), summary(figures, words)]), lines(found), words("digest.review"))
    )
