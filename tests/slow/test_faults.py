"""Trouble with the disk, the database and the platforms, under the real `myna run`."""

import asyncio
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.postgres import postgres
from tests.slow.shop import Customers, until

pytestmark = pytest.mark.slow


async def test_on_a_full_disk_messages_wait_until_there_is_room(shop, telegram, discord):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("a full disk is imitated with Linux's prlimit")
    home, crowds = shop(telegram, discord), [Customers(telegram), Customers(discord)]
    async with home.running() as process:
        await home.health_becomes(200)
        crowds[0].ask(300)
        await until(lambda: telegram.sent)
        room = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (30_000, room[1]))
        for customers in crowds:
            customers.ask(100)
        await home.health_becomes(503)
        await until(lambda: "disk has room" in home.stderr)
        assert telegram.pending
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, room)
        for customers in crowds:
            await customers.all_answered()
            assert not customers.repeats
        await home.health_becomes(200)
    home.check_log()
    with home.database() as db:
        assert db.is_sound()


async def test_a_locked_database_is_waited_out_and_does_not_delay_sigterm(shop, telegram):
    home, customers = shop(telegram), Customers(telegram)
    with closing(sqlite3.connect(home.folder / "data/myna.db")) as other_program:
        async with home.running() as process:
            await home.health_becomes(200)
            other_program.execute("BEGIN IMMEDIATE")
            customers.ask(50)
            await until(lambda: "Close the other program" in home.stderr)
            await home.health_becomes(503)
            other_program.rollback()
            await customers.all_answered()

            other_program.execute("BEGIN IMMEDIATE")
            customers.ask(50)
            await asyncio.sleep(0.5)
            await home.stop(process, signal.SIGTERM)
    async with home.running():
        await customers.all_answered()
    await customers.all_logged_once(home)


async def test_a_restart_of_postgresql_loses_nothing(shop, telegram):
    home, customers = shop(telegram, database_url=postgres().new_database()), Customers(telegram)
    home.myna("move")
    async with home.running() as process:
        await home.health_becomes(200)
        customers.ask(1000)
        await until(lambda: len(telegram.sent) > 100)
        await asyncio.to_thread(postgres().stop)
        try:
            await home.health_becomes(503)
            await until(lambda: "PostgreSQL is running" in home.stderr)
        finally:
            await asyncio.to_thread(postgres().start)
        await customers.all_answered()
        await home.health_becomes(200)
        await home.stop(process, signal.SIGTERM)
    assert customers.repeats <= 64
    await customers.all_logged_once(home)


async def test_every_question_is_answered_through_a_platforms_faults(shop, telegram, discord):
    home = shop(telegram, discord)
    async with home.running() as process:
        await home.health_becomes(200)
        for platform in (telegram, discord):
            customers = Customers(platform)
            platform.block(999)
            platform.dm(999, "hello")
            for status in (429, 500, 503):
                platform.fail(status, 3)
                customers.ask(40, people=20)
                await customers.all_answered()
            platform.down = True
            platform.drop()
            customers.ask(40, people=20)
            await home.health_becomes(503)
            calls = len(platform.calls)
            await asyncio.sleep(3)
            assert len(platform.calls) - calls < 10, "it backs off"
            platform.down = False
            await customers.all_answered()
            await home.health_becomes(200)
            assert not customers.repeats
        telegram.conflict(2)
        await until(lambda: "another program" in home.stderr)
        supergroup = telegram.migrate()
        telegram.mention(7, "opening hours", chat=supergroup)
        await until(lambda: telegram.sent[-1].chat == supergroup)
        await home.metric_becomes("myna_events_waiting", 0)
        assert await home.metric('myna_failures_total{platform="discord",stage="send"}') == 1
        await home.stop(process, signal.SIGINT)


async def test_a_revoked_token_makes_the_bot_unhealthy_and_the_last_one_ends_it(shop, telegram, discord):
    home = shop(telegram, discord)
    async with home.running() as process:
        await home.health_becomes(200)
        telegram.revoke()
        await until(lambda: "Telegram rejected the token" in home.stderr)
        assert (await home.get("/healthz"))[0] == 503
        assert [await home.metric(f'myna_up{{part="{part}"}}') for part in ("telegram", "discord")] == [0, 1]
        discord.revoke()
        assert await asyncio.wait_for(process.wait(), 30) == 1
    home.check_log()


async def test_a_second_bot_on_one_sqlite_file_is_refused(shop, telegram):
    home = shop(telegram)
    async with home.running():
        await home.health_becomes(200)
        assert "Another `myna run`" in (await asyncio.to_thread(home.myna, "run", code=1)).stderr
