"""One platform's trouble, or one chat's, must not become everyone's."""

import asyncio
from contextlib import asynccontextmanager

from adapters.base import Chat, Event, Person, SetupError, Status
from bot.serving import dispatcher, sending
from bot.serving.queues import StoredQueue
from bot.store import event_queue


class Platform:
    status = Status(healthy=True)

    def __init__(self, name, stuck=lambda event: False):
        self.platform, self.stuck, self.revoked = name, stuck, False
        self.answered = asyncio.Queue()
        self.tried = asyncio.Event()

    def question(self, user, group=""):
        return Event(self.platform, str(user), "message", Chat(group or str(user), group), Person(str(user)), "hello")

    async def reply(self, event, replies):
        self.tried.set()
        if self.revoked:
            raise SetupError("rejected the token")
        if self.stuck(event):
            await asyncio.Event().wait()
        self.answered.put_nowait(event)
        return [[] for _ in replies]


@asynccontextmanager
async def dispatching(app, *platforms):
    for platform in platforms:
        app.platforms.connect(platform)
    queue = dispatcher.Dispatcher(app, StoredQueue(app.db))
    try:
        async with asyncio.timeout(20):
            yield queue
    finally:
        for lane in queue._lanes.values():
            lane.cancel()


async def test_an_outage_of_one_platform_does_not_hold_up_the_other(bot, monkeypatch):
    monkeypatch.setattr(dispatcher, "MOST_LANES", 100)
    telegram, discord = Platform("telegram", stuck=lambda event: True), Platform("discord")
    async with dispatching(bot.app, telegram, discord) as queue:
        await queue.receive([telegram.question(user) for user in range(1000, 1100)])
        await asyncio.sleep(0.3)
        await queue.receive([question := discord.question(1000)])
        assert await discord.answered.get() == question


async def test_throttled_groups_do_not_hold_up_other_chats(community):
    bot = community(telegram={"max_messages_per_second": 30})
    telegram = Platform("telegram", stuck=lambda event: not event.chat.private)
    async with dispatching(bot.app, telegram) as queue:
        await queue.receive([telegram.question(user, f"-{user % 6 + 1}") for user in range(1000, 1100)])
        await asyncio.sleep(0.3)
        await queue.receive([question := telegram.question(2000)])
        assert await telegram.answered.get() == question


async def test_a_reply_stays_queued_while_the_token_is_refused(bot, monkeypatch):
    monkeypatch.setattr(sending, "_TOKEN_RETRY", 0.01)
    telegram = Platform("telegram")
    telegram.revoked = True
    async with dispatching(bot.app, telegram) as queue:
        await queue.receive([question := telegram.question(1000)])
        await telegram.tried.wait()
        await asyncio.sleep(0.1)
        with bot.app.db.read() as connection:
            assert len(event_queue.conversations(connection, ["telegram"], 10)) == 1
        telegram.revoked = False
        assert await telegram.answered.get() == question
