"""The health check, the metrics and the queue, with the bot in this process."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from adapters.base import Chat, Event, Person
from bot.platforms import Platforms
from bot.serving import dispatcher, runner
from bot.store import event_queue
from tests.fakes.telegram import FakeTelegram
from tests.postgres import on_both_databases, url_for
from tests.slow.shop import free_port, until


@asynccontextmanager
async def serving(bot):
    bot.close()
    bot.start(Platforms())
    stop = asyncio.Event()
    running = asyncio.create_task(runner.serve(bot.app, runner.adapters_for(bot.settings), stop))
    try:
        yield
    finally:
        stop.set()
        await running


async def test_health_and_metrics_follow_the_real_polling(community):
    async def get(path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
            return response.status, await response.text()

    async def is_healthy():
        return (await get("/healthz"))[0] == 200

    async def is_unhealthy():
        return await get("/healthz") == (503, "unhealthy")

    async with (
        FakeTelegram() as telegram,
        serving(community(telegram=telegram.settings(), monitoring={"port": (port := free_port())})),
    ):
        await telegram.connected()
        telegram.dm(3, "opening hours")
        await telegram.next_reply()
        await until(is_healthy, 5)
        telegram.down = True
        telegram.drop()
        await until(is_unhealthy, 5)
        families = text_string_to_metric_families((await get("/metrics"))[1])
        figures = {(sample.name, *sample.labels.values()): sample.value for one in families for sample in one.samples}
        telegram.down = False
        await until(is_healthy, 5)
    assert [figures["myna_up", part] for part in ("database", "model", "telegram")] == [1, 1, 0]
    assert figures["myna_questions_answered_total", "telegram"] == figures["myna_model_version",] == 1


@on_both_databases
async def test_no_event_holds_up_the_ones_behind_it(community, monkeypatch, kind):
    def is_plain_question(app, event):
        return 1 / (event.text != "breaks the routing")

    monkeypatch.setattr(dispatcher, "is_plain_question", is_plain_question)
    texts = ["not json", "not text", "opening hours", "breaks the routing", "refund my order"]
    async with FakeTelegram() as telegram:
        bot = community(telegram=telegram.settings(), database_url=url_for(kind))
        with bot.app.db.write() as connection:
            event_queue.add(
                connection, [Event("telegram", said, "message", Chat("3"), Person("3"), said) for said in texts]
            )
            connection.execute(text("UPDATE inbox SET event = '{' WHERE id < 3"))
            if kind == "sqlite":
                connection.execute(text("UPDATE inbox SET event = CAST(x'ff' AS TEXT) WHERE id = 2"))
        async with serving(bot):
            assert [(await telegram.next_reply()).text for _ in range(2)] == [
                "From 9 to 5.",
                "Refunds take three days.",
            ]
            await telegram.quiet()
        with bot.app.db.read() as connection:
            assert event_queue.count(connection) == 0
