"""Both adapters, when the platform, the network or the bot's own store fails."""

import asyncio
import logging
import traceback
from time import monotonic

import pytest

from adapters import network
from adapters.base import Person, Reply, SetupError, Undeliverable
from adapters.discord import adapter as discord
from adapters.telegram import adapter as telegram
from tests.adapters.conftest import ADAPTERS, ANN, BOB, FAKES, Bot, adapter_for, running, until


def profile_at(fake, **changes):
    module = {"telegram": telegram, "discord": discord}[fake.platform]
    return module.profile(ADAPTERS[fake.platform][1](**fake.settings(**changes)))


async def test_a_429_is_waited_out(fake, bot):
    fake.fail(429, retry_after=0.3)
    fake.dm(ANN, "hello")
    began = monotonic()
    await bot.answers("Hi")
    assert [sent.text for sent in fake.sent] == ["Hi"]
    assert fake.sent[0].time - began >= 0.3


async def test_server_errors_and_time_outs_are_tried_again(fake, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT", 0.5)
    async with running(fake) as bot:
        fake.fail(503, times=3)
        fake.fail("timeout")
        fake.dm(ANN, "hello")
        await bot.answers("Hi")
    assert [sent.text for sent in fake.sent] == ["Hi"]


async def test_a_message_that_always_fails_is_given_up_and_delays_no_other(fake, bot, monkeypatch):
    monkeypatch.setattr(network, "PATIENCE", 0.2)
    fake.dm(ANN, "hello")
    await bot.hears()
    fake.fail(503, times=100, containing="cursed")
    cursed = asyncio.create_task(bot.adapter.send(Person(str(ANN)), Reply("cursed")))
    await bot.adapter.send(Person(str(BOB)), Reply("fine"))
    with pytest.raises(Undeliverable, match="503") as failure:
        await cursed
    assert [sent.text for sent in fake.sent] == ["fine"]
    assert fake.token not in str(failure.value)


async def test_a_reply_outlasts_an_outage_and_health_follows_it(fake, bot, monkeypatch):
    monkeypatch.setattr(network, "PATIENCE", 0)
    fake.dm(ANN, "hello")
    event = await bot.hears()
    assert (bot.adapter.status.healthy, bot.adapter.status.username) == (True, fake.username)
    fake.down = True
    fake.drop()
    await until(lambda: not bot.adapter.status.healthy)
    replying = asyncio.create_task(bot.adapter.reply(event, [Reply("Hi")]))
    await fake.quiet(0.1)
    fake.down = False
    await replying
    assert (await fake.next_reply()).text == "Hi"
    await until(lambda: bot.adapter.status.healthy)


async def test_what_is_said_while_the_connection_is_down_arrives_afterwards(fake, bot):
    fake.dm(ANN, "before")
    await bot.hears()
    fake.drop()
    fake.dm(ANN, "during")
    assert (await bot.hears()).text == "during"


async def test_reconnects_back_off(fake, bot, monkeypatch):
    pauses = []
    pause = network.Backoff.pause

    async def noting(self, at_least=0):
        began = monotonic()
        await pause(self, at_least)
        pauses.append(monotonic() - began)

    monkeypatch.setattr(network.Backoff, "pause", noting)
    fake.down = True
    fake.drop()
    await until(lambda: pauses and pauses[-1] > 0.2)
    assert len(pauses) <= 12


async def test_a_store_that_fails_for_a_while_loses_nothing(fake, bot, caplog):
    bot.failures = 2
    fake.dm(ANN, "my private words")
    assert (await bot.hears()).text == "my private words"
    assert "cannot store new messages" in caplog.text
    assert "private words" not in caplog.text


async def test_start_up_waits_out_an_outage(fake, caplog):
    fake.down = True
    bot = Bot(adapter_for(fake))
    opening = asyncio.create_task(bot.adapter.open(bot))
    await until(lambda: caplog.text.count("Trying again") >= 2)
    assert not bot.adapter.status.healthy
    fake.down = False
    await opening
    await bot.adapter.close()
    assert bot.adapter.status.username == fake.username


async def test_it_works_without_the_optional_calls(fake):
    fake.missing |= {"setMyCommands", "deleteWebhook", "application", "commands"}
    async with running(fake) as bot:
        fake.dm(ANN, "hello")
        await bot.answers("Hi")
    assert (await fake.next_reply()).text == "Hi"


async def test_an_event_that_cannot_be_read_is_skipped(fake, bot):
    fake.dm(ANN, "odd", **{"date": "yesterday", "author": None})
    fake.dm(ANN, "next")
    assert (await bot.hears()).text == "next"


async def test_a_wrong_token_is_named_as_the_cause_but_not_shown(fake):
    bot = Bot(adapter_for(fake, token=(token := "99:wrong-token")))
    with pytest.raises(SetupError, match=rf"rejected the token.*\[{fake.platform}\]") as failure:
        await bot.adapter.open(bot)
    assert token not in "".join(traceback.format_exception(failure.value, limit=0))


async def test_a_revoked_token_ends_listening_and_is_not_the_replys_fault(fake, bot):
    fake.dm(ANN, "hello")
    event = await bot.hears()
    fake.revoke()
    with pytest.raises(SetupError, match="rejected the token"):
        await bot.adapter.reply(event, [Reply("Hi")])
    with pytest.raises(SetupError, match="rejected the token"):
        await asyncio.wait_for(bot.listening, 10)
    assert not bot.adapter.status.healthy


async def test_no_token_reaches_the_most_detailed_log(fake, caplog):
    caplog.set_level(logging.DEBUG)
    async with running(fake) as bot:
        fake.fail(503)
        fake.dm(ANN, "hello")
        await bot.answers("Hi")
    assert caplog.records
    assert fake.token not in caplog.text


@pytest.mark.parametrize("processes", [1, 2])
async def test_processes_together_keep_within_the_send_limit(fake, processes):
    async with running(fake, max_messages_per_second=100) as bot:
        bot.processes = processes
        began = monotonic()
        await asyncio.gather(*(bot.adapter.send(Person(str(user)), Reply("Hi")) for user in range(1, 12)))
    assert fake.sent[-1].time - began >= 0.1 * processes


@pytest.mark.parametrize("hears", [True, False])
async def test_a_profile_names_the_bot_and_what_it_cannot_hear(platform, hears):
    async with FAKES[platform](hears=hears) as fake:
        profile = await profile_at(fake)
    assert (profile.username, profile.deaf is None) == ("myna_bot", hears)
    assert (
        profile.link
        == {
            "telegram": "https://t.me/myna_bot",
            "discord": "https://discord.com/oauth2/authorize?client_id=4243&scope=bot+applications.commands"
            f"&permissions={1 << 10 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 16 | 1 << 38}",
        }[platform]
    )
    assert not {"getUpdates", "deleteWebhook", "gateway"} & set(fake.calls)


async def test_a_profile_tells_a_wrong_token_from_an_outage(fake):
    with pytest.raises(SetupError, match="rejected the token"):
        await profile_at(fake, token="99:wrong")
    fake.down = True
    with pytest.raises(SetupError, match=r"Cannot reach.*503"):
        await profile_at(fake)
