"""The real `myna run`, with the real encoder, against fake Telegram and Discord servers."""

import asyncio
from pathlib import Path

import pytest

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


@pytest.mark.slow
async def test_the_bot_serves_a_discord_forum_and_a_telegram_topic_across_a_restart(tmp_path):
    steps = "\n\n".join(f"Step {step}:\n```sh\n" + f"parcel trace --step {step}\n" * 30 + "```" for step in range(8))
    faq = {"intents": [*FAQ["intents"][:3], FAQ["intents"][3] | {"responses": [steps]}]}
    pasted = "qwzx vbnk\n" * 409 + "zzzend"
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        tables = {fake.platform: fake.settings(admins=[ADMIN]) for fake in (telegram, discord)}
        home = Installation(tmp_path, faq, model={"encoder": "none"}, **tables)
        async with home.running() as process:
            await discord.connected()
            discord.command(ADMIN, "listen", "on #help", chat=discord.group)
            assert f"whole forum <#{discord.forum}>" in (await discord.next_reply()).text
            discord.open_post(MEMBER, "x" * 100, pasted)
            post = discord.open_post(MEMBER, "Where is", "my parcel?")
            parts = [await discord.next_reply()]
            while not parts[-1].buttons:
                parts.append(await discord.next_reply())
            assert parts[0].text.startswith("where is my parcel\nStep 0:") and parts[0].quotes == post.id
            assert all(part.topic == post.topic and part.raw["content"].count("```") % 2 == 0 for part in parts)
            assert sum(part.text.count("parcel trace") for part in parts) == 240
            discord.press(MEMBER, parts[-1], "👍 Helped")
            assert "Thanks" in (await discord.next_reply()).text

            telegram.command(ADMIN, "listen", "on", chat=telegram.group)
            await telegram.next_reply()
            topic = telegram.open_topic(MEMBER, "When are")
            await ask(telegram, MEMBER, "hello")
            process.terminate()
            await process.wait()
        telegram.overhear(MEMBER, "you open?", topic=topic)
        async with home.running():
            answer = await telegram.next_reply(timeout=60)
        assert (answer.text, answer.topic) == ("When are you open?\nFrom 9 to 5.", topic)
        assert f"{'x' * 100}\n{pasted}" in [row["text"] for row in await home.json("log")]
        assert not telegram.refused and not discord.refused and "Traceback" not in home.stderr


@pytest.mark.slow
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
