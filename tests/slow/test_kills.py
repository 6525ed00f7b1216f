"""kill -9, SIGTERM and Ctrl-C."""

import asyncio
import os
import random
import signal
import subprocess
import sys

import pytest

from bot.serving.sending import MOST_IN_FLIGHT
from bot.store import models
from tests.installed import Installation
from tests.postgres import on_both_databases, url_for
from tests.slow.shop import ADMIN, FAQ, MODEL, Customers, children, is_gone, until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="these read /proc")]

DYING = """
import os, pkgutil, signal, sys
from bot.cli import main

owner, _, name = sys.argv.pop(1).rpartition(".")
original = getattr(owner := pkgutil.resolve_name(owner), name)

def then_die(*arguments, **named):
    original(*arguments, **named)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(owner, name, then_die)
main()
"""


def killed_after(function, home, *arguments):
    done = subprocess.run([sys.executable, "-c", DYING, function, *arguments], cwd=home.folder, capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


@pytest.mark.timeout(600)
async def test_twenty_kills_in_backlogs_of_500_lose_nothing_and_repeat_only_what_was_in_flight(shop, telegram):
    home, customers, chance = shop(telegram), Customers(telegram), random.Random(8)
    repeats = 0
    for kills in range(21):
        async with home.running():
            await home.health_becomes(200)
            await customers.all_answered()
            await until(lambda: not telegram.pending)
            await home.metric_becomes("myna_events_waiting", 0)
            assert customers.repeats - repeats <= MOST_IN_FLIGHT
            repeats = customers.repeats
            if kills < 20:
                sent = len(telegram.sent) + max(0, chance.randrange(-100, 450))
                customers.ask(500, people=chance.choice([10, 100, 500]))
                while len(telegram.sent) < sent:
                    await asyncio.sleep(0.001)
                await asyncio.sleep(chance.random() / 30)
    await customers.all_logged_once(home)
    home.check_log()


@pytest.mark.parametrize(
    ("moment", "live"),
    [("bot.training.retraining.train", 1), ("bot.store.models.publish", 1), ("bot.store.database:Database.scrub", 2)],
)
def test_a_kill_around_the_swap_leaves_the_old_model_or_the_new_one_whole(shop, moment, live):
    home = shop()
    killed_after(moment, home, "train")
    with home.database() as db, db.read() as connection, db.lock("training", wait=False) as free:
        assert free and models.versions(connection)[0].id == live
    assert f"Version {live}" in home.myna("doctor").stdout
    assert "refund" in home.myna("classify", "can I get a refund please").stdout


@on_both_databases
def test_a_kill_in_a_migration_is_as_if_it_had_not_begun(tmp_path, kind):
    home = Installation(tmp_path, FAQ, model=MODEL, database_url=url_for(kind))
    killed_after("alembic.op.create_table", home, "log")
    assert "Nothing is logged" in home.myna("log").stderr


def test_a_kill_in_the_encoders_conversion_only_means_converting_again(tmp_path, monkeypatch):
    from huggingface_hub.constants import HF_HUB_CACHE

    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    home = Installation(tmp_path, FAQ)
    killed_after("numpy.save", home, "train")
    assert list(tmp_path.glob("cache/myna/encoders/*.part/*"))
    done = home.myna("classify", "could I have my money refunded")
    assert "Converting" in done.stderr and "answer" in done.stdout


async def test_a_killed_training_is_reported_while_the_old_model_answers(shop, telegram):
    home, customers = shop(telegram), Customers(telegram)
    async with home.running() as process:
        telegram.command(ADMIN, "retrain")
        await telegram.next_reply(60)
        await until(lambda: children(process))
        os.kill(children(process)[0], signal.SIGKILL)
        assert "stopped before it finished" in (await telegram.next_reply()).text
        customers.ask(5)
        await customers.all_answered()
        assert await home.metric("myna_model_version") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("first", [True, False], ids=["first training", "retraining"])
async def test_a_training_ends_with_the_bot(shop, telegram, number, first):
    home = shop(telegram)
    if first:
        (home.folder / "data/myna.db").unlink()
    telegram.command(ADMIN, "retrain")
    async with home.running() as process:
        await until(lambda: children(process))
        [trainer] = children(process)
        await asyncio.sleep(0.5)
        process.send_signal(number)
        await asyncio.wait_for(process.wait(), 10)
        await until(lambda: is_gone(trainer), 10)
    assert number != signal.SIGTERM or process.returncode == 0
    home.check_log()
    with home.database() as db, db.read() as connection:
        assert len(models.versions(connection)) == (0 if first else 1)


async def test_sigterm_in_a_backlog_neither_loses_nor_repeats_a_reply(shop, telegram, discord):
    home, customers = shop(telegram, discord), Customers(telegram)
    async with home.running() as process:
        await home.health_becomes(200)
        customers.ask(5000, people=500)
        await until(lambda: len(telegram.sent) > 100)
        await home.stop(process, signal.SIGTERM)
    assert customers.unanswered
    async with home.running():
        await customers.all_answered(120)
    assert not customers.repeats


async def test_sigterm_in_an_outage_keeps_the_replies_for_the_next_start(shop, telegram, discord):
    home, crowds = shop(telegram, discord), [Customers(telegram), Customers(discord)]
    async with home.running() as process:
        await home.health_becomes(200)
        for customers in crowds:
            customers.platform.fail("timeout", 20)
            customers.ask(20)
        await home.metric_becomes("myna_events_waiting", 40)
        await until(lambda: not any(customers.platform._faults for customers in crowds))
        telegram.down = discord.down = True
        await home.stop(process, signal.SIGTERM)
    telegram.down = discord.down = False
    async with home.running():
        for customers in crowds:
            await customers.all_answered()
