"""The real `myna run`, with the real encoder, against fake Telegram and Discord servers."""

import asyncio
from pathlib import Path

from tests.bot.community import FAQ
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.installed import Installation

ADMIN, MEMBER = 1, 3
LESSONS = {
    "telegram": (
        "the courier left nothing at my door",
        "the courier did not leave anything at the door",
        "the courier never left anything by my door",
    ),
    "discord": (
        "do pigeons carry the boxes",
        "are the boxes carried by pigeons",
        "is it pigeons that carry my boxes",
    ),
}


async def ask(platform, user, text):
    platform.dm(user, text)
    return (await platform.next_reply()).text


async def command(platform, user, name, argument=""):
    platform.command(user, name, argument)
    return (await platform.next_reply()).text


async def test_the_bot_answers_logs_and_learns_on_both_platforms(tmp_path):
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        tables = {fake.platform: fake.settings(admins=[ADMIN]) for fake in (telegram, discord)}
        home = Installation(tmp_path, FAQ, **tables)
        async with home.running() as process:
            for platform in (telegram, discord):
                missed, rewording, new_wording = LESSONS[platform.platform]
                await platform.connected()
                assert await ask(platform, MEMBER, "could I have my money refunded") == "Refunds take three days."

                assert await ask(platform, MEMBER, missed) != "See the tracking page."
                [logged] = [row for row in await home.json("log") if row["text"] == missed]
                assert logged["platform"] == platform.platform
                assert "Labelled" in await command(platform, ADMIN, "label", f"{logged['id']} shipping as {rewording}")

                assert "only this bot's admins" in await command(platform, MEMBER, "retrain")
                assert "Training" in await command(platform, ADMIN, "retrain")
                assert await ask(platform, MEMBER, "opening hours") == "From 9 to 5."
                assert "is live" in (await platform.next_reply(timeout=120)).text
                assert await ask(platform, MEMBER, new_wording) == "See the tracking page."

            maps = Path(f"/proc/{process.pid}/maps")
            assert not maps.exists() or "tensorflow" not in maps.read_text()
            process.terminate()
            assert await asyncio.wait_for(process.wait(), 10) == 0
        assert not telegram.refused and not discord.refused
        for private in (telegram.token, discord.token, "pigeons", "Traceback"):
            assert private not in home.stderr


async def test_a_wrong_token_is_explained_and_the_other_platform_goes_on_with_a_model_from_myna_train(tmp_path):
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        discord.revoke()
        home = Installation(
            tmp_path, FAQ, model={"encoder": "none"}, telegram=telegram.settings(), discord=discord.settings()
        )
        async with home.running():
            await telegram.connected()
            await asyncio.to_thread(home.myna, "train")
            await asyncio.sleep(1)
            assert await ask(telegram, MEMBER, "opening hours") == "From 9 to 5."
            assert (await home.json("log"))[0]["model_version"] == 2
        assert "token" in home.stderr and "Traceback" not in home.stderr
