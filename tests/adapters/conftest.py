import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from adapters import network
from adapters.base import MenuEntry, Reply, SetupError
from adapters.discord.adapter import DiscordAdapter
from adapters.settings import DiscordSettings, TelegramSettings
from adapters.telegram.adapter import TelegramAdapter
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram

ADMIN, ANN, BOB = 11, 21, 22
ADAPTERS = {"telegram": (TelegramAdapter, TelegramSettings), "discord": (DiscordAdapter, DiscordSettings)}
FAKES = {"telegram": FakeTelegram, "discord": FakeDiscord}


class Bot:
    """Stands in for the core. The test takes each event and says what to reply."""

    menu = (
        MenuEntry(
            "ask", {"en": "Ask a question", "ko": "질문하기", "zh": "提问"}, "question", required=True, on_messages=True
        ),
        MenuEntry("faq", {"en": "Browse " * 50}, "search words", completes=True, member=True),
        MenuEntry("review", {"en": "Review questions"}, private=True, staff=True),
        MenuEntry("label", {"en": "Label a message"}, "intent", private=True, staff=True, on_messages=True),
    )

    def __init__(self, adapter):
        self.adapter = adapter
        self.processes = 1
        self.admins = [str(ADMIN)]
        self.events = asyncio.Queue()
        self.accepting = asyncio.Event()
        self.accepting.set()
        self.failures = 0

    def staff(self, platform):
        return self.admins

    async def receive(self, events):
        await self.accepting.wait()
        if self.failures:
            self.failures -= 1
            raise OSError("disk full")
        for event in events:
            self.events.put_nowait(event)

    async def complete(self, event):
        return [(f"{event.text} {number} " * 20, f"tag{number}") for number in range(30)]

    async def hears(self):
        return await asyncio.wait_for(self.events.get(), 10)

    async def answers(self, *replies):
        event = await self.hears()
        await self.adapter.reply(event, [Reply(reply) if isinstance(reply, str) else reply for reply in replies])
        return event


def adapter_for(fake, **changes):
    adapter, settings = ADAPTERS[fake.platform]
    return adapter(settings(**fake.settings(**changes)))


@asynccontextmanager
async def running(fake, **changes):
    bot = Bot(adapter_for(fake, **changes))
    await bot.adapter.open(bot)
    bot.listening = asyncio.create_task(bot.adapter.listen())
    try:
        await fake.connected(10)
        yield bot
    finally:
        bot.listening.cancel()
        with suppress(asyncio.CancelledError, SetupError):
            await bot.listening
        await bot.adapter.close()


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(network, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr("adapters.discord.adapter.SESSION_GAP", 0.01)


@pytest.fixture(params=FAKES)
def platform(request):
    return request.param


@pytest.fixture
async def fake(platform):
    async with FAKES[platform]() as fake:
        yield fake


@pytest.fixture
async def bot(fake):
    async with running(fake) as bot:
        yield bot
    assert not fake.refused
