"""A moderator's answer is saved through the real client libraries."""

import pytest

from tests.bot.conftest import archives, quick_training  # noqa: F401
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.test_platform_rules import ADMIN, ANN, BOB, MODERATOR, seen, start  # noqa: F401


@pytest.mark.parametrize("kind", [FakeTelegram, FakeDiscord])
async def test_teach_on_an_answer_finds_its_question(start, kind):  # noqa: F811
    fake = kind()
    await start(fake)
    fake.command(ADMIN, "listen", "on", chat=fake.group)
    await fake.next_reply()
    asked = fake.overhear(ANN, "kettle gets no power abroad")
    answer = fake.reply_to(MODERATOR, asked, "It takes 110 to 240 volts.")

    fake.command(MODERATOR, "teach", on=answer)
    offer = await seen(fake, "kettle gets no power abroad")
    fake.fill(MODERATOR, offer, "Write a title", "Which voltage do kettles need?")
    await seen(fake, "Which voltage")

    fake.dm(BOB, "kettle gets no power abroad")
    assert (await seen(fake, "110 to 240")).text == "It takes 110 to 240 volts."
