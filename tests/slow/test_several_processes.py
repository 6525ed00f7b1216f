"""Two `myna run` on one PostgreSQL, with Telegram's webhook behind a load balancer."""

import asyncio
import copy
import itertools
import json
import signal
import time
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web

from bot.store import models, state
from tests.postgres import postgres
from tests.slow.shop import FAQ, Customers, free_port, until

pytestmark = pytest.mark.slow

SECRET = "X-Telegram-Bot-Api-Secret-Token"


@pytest.fixture
async def balancer():
    """Its URL, and the two ports that it posts to in turn."""
    ports = [free_port(), free_port()]
    turns = itertools.cycle(ports)

    async def forward(request):
        body, headers = await request.json(), {SECRET: request.headers[SECRET]}
        for port in (first := next(turns), *(port for port in ports if port != first)):
            try:
                async with session.post(f"http://127.0.0.1:{port}/", json=body, headers=headers) as response:
                    return web.Response(status=response.status)
            except (aiohttp.ClientError, TimeoutError):
                continue
        return web.Response(status=502)

    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(3)) as session:
        runner = web.ServerRunner(web.Server(forward), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/", ports
        await runner.cleanup()


@pytest.fixture
def pace():
    return 0


@pytest.fixture
async def pair(shop, telegram, balancer, pace):
    database, (url, ports) = postgres().new_database(), balancer
    webhook = {"webhook_url": url, "webhook_secret": "secret", "max_messages_per_second": pace}
    homes = [
        shop(telegram, name=str(port), database_url=database, telegram=webhook | {"webhook_port": port})
        for port in ports
    ]
    homes[0].myna("move")
    async with homes[0].running() as first, homes[1].running() as second:
        for home in homes:
            await home.health_becomes(200)
        for home in homes:
            await home.metric_becomes("myna_processes", 2)
        yield SimpleNamespace(homes=homes, processes=[first, second])
    for home in homes:
        home.check_log()


async def test_two_processes_share_the_work_in_order_and_one_takes_over_when_the_other_is_killed(pair, telegram):
    customers, survivor = Customers(telegram), pair.homes[1]
    customers.ask(300, people=300)
    customers.ask(300, people=15)
    await customers.all_answered()
    assert not customers.repeats
    for home in pair.homes:
        assert await home.metric('myna_reply_seconds_count{platform="telegram"}') > 30

    customers.ask(1500, people=40)
    await until(lambda: len(telegram.sent) > 900)
    pair.processes[0].kill()
    await customers.all_answered()
    await survivor.metric_becomes("myna_events_waiting", 0)
    assert customers.repeats <= 64 and await survivor.metric("myna_processes") == 1
    await customers.all_logged_once(survivor)


async def test_the_conversations_of_a_frozen_process_are_taken_over(pair, telegram):
    customers = Customers(telegram)
    telegram.fail("timeout", 20)
    customers.ask(20, people=20)
    await until(lambda: not telegram._faults)
    pair.processes[0].send_signal(signal.SIGSTOP)
    await pair.homes[1].metric_becomes("myna_processes", 1, seconds=15)
    await customers.all_answered()
    pair.processes[0].send_signal(signal.SIGCONT)
    await pair.homes[0].metric_becomes("myna_processes", 2)
    customers.ask(100, people=20)
    await customers.all_answered()


async def test_an_edit_and_a_new_model_reach_both_and_there_is_one_retrain(pair, telegram):
    async def hours():
        for user in (5, 6):  # One for each process.
            telegram.dm(user, "opening hours")
        return [(await telegram.next_reply()).text for _ in range(2)]

    faq = copy.deepcopy(FAQ)
    faq["intents"][1] |= {"responses": ["Always."], "patterns": [*faq["intents"][1]["patterns"], "are you shut"]}
    (pair.homes[0].folder / "intents.json").write_text(json.dumps(faq))
    with pair.homes[0].database() as db, db.read() as connection:
        await until(lambda: "Always" in state.get(connection, "faq"))
        await asyncio.sleep(2)
        assert await hours() == ["Always."] * 2
        await until(lambda: len(models.versions(connection)) > 1, 120)
        await asyncio.sleep(2)
        assert [await home.metric("myna_model_version") for home in pair.homes] == [2, 2]
        for home in pair.homes:
            await home.metric_becomes("myna_training", 0)
        assert len(models.versions(connection)) == 2

    await pair.homes[1].stop(pair.processes[1], signal.SIGTERM)
    async with pair.homes[1].running():
        await pair.homes[1].health_becomes(200)
        assert await hours() == ["Always."] * 2 and "older than the database" in pair.homes[1].stderr


async def test_a_dialog_goes_on_in_whichever_process_gets_the_next_message(pair, telegram):
    for text, expected in [("any news on my ticket", "ticket"), ("T123456", "Ticket T123456 is open.")] * 2:
        telegram.dm(5, text)
        assert expected in (await telegram.next_reply()).text


@pytest.mark.parametrize("pace", [30])
async def test_together_they_keep_to_the_send_limit(pair, telegram):
    customers, began = Customers(telegram), time.monotonic()
    customers.ask(200, people=200)
    await customers.all_answered()
    assert telegram.sent[-1].time - began >= (200 - 30) / 30
