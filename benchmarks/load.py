"""Replies a second, memory and latency of `myna run`, through the real client libraries against the fake platforms.

The bot knows banking77 from ten examples an intent. Pacing is off, and no message repeats. Linux only.
"""

import asyncio
import gc
import itertools
import json
import os
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from time import monotonic

import numpy as np

from benchmarks.harness import Bench, Row
from benchmarks.project import write_intents
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram

Fake = FakeTelegram | FakeDiscord

MESSAGES = 100_000
ROUNDS = 20
"""The platforms take turns, and memory is read after each turn."""
ECHOES = 2_000
MEMBERS = range(1000, 1500)
"""Each asks again as soon as they are answered."""
ADMIN = 7
STEADY_RATE, STEADY_SECONDS = 50, 20
"""Latency is measured at this many messages a second."""


def run(bench: Bench) -> Iterator[Row]:
    if bench.chosen(["banking77"]):
        yield from asyncio.run(_measure(bench))


async def _measure(bench: Bench) -> list[Row]:
    write_intents(bench.folder, bench.examples("banking77", "train_10"), "See **{}**.")
    texts = [example.text for example in bench.examples("banking77", "test")]
    questions = (f"{text} #{number}" for number, text in enumerate(itertools.cycle(texts)))
    gc.disable()  # A pause of the fake servers would count as the bot's.
    try:
        echo = max([await _echo_rate(questions, concurrent) for concurrent in (1, 8, 32)])
        async with FakeTelegram() as telegram, FakeDiscord() as discord, _myna(bench, telegram, discord) as pid:
            rates: dict[str, list[float]] = {"telegram": [], "discord": []}
            memory = []
            for fake in [telegram, discord] * (ROUNDS // 2):
                rates[fake.platform].append(await _rate(fake, questions, MESSAGES // ROUNDS))
                memory.append(_megabytes(pid))
            usual = await _latencies(discord, questions, asyncio.create_task(asyncio.sleep(STEADY_SECONDS)))
            retraining = await _latencies(discord, questions, asyncio.create_task(_retrain(telegram)))
    finally:
        gc.enable()
    on_telegram, on_discord = (float(np.median(each)) for each in rates.values())
    p99, p99_retraining = (float(np.percentile(each, 99)) for each in (usual, retraining))
    return [
        {"Bot": "bare echo bot, Telegram", "Replies a second": round(echo), "Of the echo bot": "100%"},
        {
            "Bot": "Myna, Telegram",
            "Replies a second": round(on_telegram),
            "Of the echo bot": f"{on_telegram / echo:.0%}",
        },
        {"Bot": "Myna, Discord", "Replies a second": round(on_discord), "Of the echo bot": None},
        {"Messages so far": "Memory, MB"}
        | {f"{turn * MESSAGES // ROUNDS:,}": round(memory[turn - 1]) for turn in (2, ROUNDS // 4, ROUNDS // 2, ROUNDS)},
        {"Latency": "usual", "p50, ms": float(np.median(usual)), "p99, ms": p99, "p99 ratio": 1.0},
        {
            "Latency": "during a retrain",
            "p50, ms": float(np.median(retraining)),
            "p99, ms": p99_retraining,
            "p99 ratio": p99_retraining / p99,
        },
    ]


@asynccontextmanager
async def _bot(fakes: Sequence[Fake], *arguments: object) -> AsyncIterator[int]:
    """Runs Python with these arguments, and gives its process id once it listens to the fakes."""
    command = [sys.executable, *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(*command, env=os.environ | {"NO_PROXY": "127.0.0.1"})
    listening = asyncio.gather(*(fake.connected(600) for fake in fakes))
    try:
        await asyncio.wait([listening, asyncio.create_task(process.wait())], return_when=asyncio.FIRST_COMPLETED)
        if process.returncode is not None:
            raise SystemExit("The bot did not start.")
        yield process.pid
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


@asynccontextmanager
async def _myna(bench: Bench, *fakes: Fake) -> AsyncIterator[int]:
    config = bench.folder / "config.toml"
    with config.open("w", encoding="utf-8") as file:
        print("[conversation]\ntyping_seconds = 0", file=file)  # These members never add to a question.
        for fake in fakes:
            print(f"[{fake.platform}]", file=file)
            for key, value in fake.settings(admins=[ADMIN]).items():
                print(f"{key} = {json.dumps(value)}", file=file)
    async with _bot(fakes, "-c", "from bot.cli import main; main()", "--config", config, "run") as pid:
        yield pid


async def _echo_rate(questions: Iterator[str], concurrent: int) -> float:
    async with FakeTelegram() as fake, _bot([fake], "-m", "benchmarks.peers.echo", fake.url, fake.token, concurrent):
        return await _rate(fake, questions, ECHOES)


async def _rate(fake: Fake, questions: Iterator[str], count: int) -> float:
    began = monotonic()
    for member in MEMBERS:
        fake.dm(member, next(questions))
    for answered in range(count):
        sent = await fake.next_reply(60)
        if answered + len(MEMBERS) < count:
            fake.dm(sent.to, next(questions))
    seconds = monotonic() - began
    fake.forget()
    gc.collect()
    return count / seconds


async def _latencies(fake: Fake, questions: Iterator[str], during: asyncio.Task[None]) -> list[float]:
    """In milliseconds. Messages go out by the clock, whether or not the earlier ones are answered."""
    asked: dict[int, float] = {}
    began = monotonic()
    while not during.done():
        member = int(began) * 10**5 + len(asked)
        asked[member] = monotonic()
        fake.dm(member, next(questions))
        await asyncio.sleep(began + len(asked) / STEADY_RATE - monotonic())
    await during
    replies = [await fake.next_reply(60) for _ in asked]
    return [1000 * (sent.time - asked[sent.to]) for sent in replies]


async def _retrain(fake: Fake) -> None:
    """Retrains again and again, for as long as usual latency was measured."""
    until = monotonic() + STEADY_SECONDS
    while monotonic() < until:
        fake.command(ADMIN, "retrain", "force")
        await fake.next_reply()  # That it has begun.
        await fake.next_reply(300)


def _megabytes(pid: int) -> float:
    resident_pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6
