"""The dashboard's pages, /review and /stats, with a million logged messages and 1,000 intents. Needs no data set."""

import html
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import httpx

from adapters.base import Chat, Event, Person
from benchmarks.harness import Bench, Row
from benchmarks.large_log import fill_log, write_faq
from bot.app import Myna
from bot.commands import routing
from bot.settings import load_settings
from bot.teaching import faq_file

REPEATS = 9
NOTHING = "/conversations?q=zeppelin"
PAGES = {
    "Overview, 30 days": "/",
    "Overview, 90 days": "/?days=90",
    "Inbox": "/inbox",
    "New topics": "/inbox/topics",
    "To reword": "/inbox/reword",
    "Intents": "/intents",
    "Intents, searched": "/intents?q=renew+passport",
    "An intent's editor": "/intents/edit?tag=cancel_order",
    "Try it": "/intents/try?text=please+stop+my+order",
    "History": "/intents/history",
    "Conversations": "/conversations",
    "Conversations, searched for a common word": "/conversations?q=invoice",
    "Conversations, labelled on Discord": "/conversations?kind=labelled&platform=discord",
    "Conversations, one intent": "/conversations?intent=cancel_order",
    "Conversations, searched in vain": NOTHING,
    "Models": "/models",
}

_CONFIG = "[telegram]\nmoderators = [2]\n"


def run(bench: Bench) -> Iterator[Row]:
    config = bench.folder / "config.toml"
    config.write_text(_CONFIG, encoding="utf-8")
    write_faq(bench.folder / "intents.json")
    with closing(Myna(load_settings(config))) as app:
        faq_file.take_in(app.kb, app.settings)
        app.trainer.catch_up()
        fill_log(app)
    yield from time_everything(config)


def time_everything(config: Path) -> Iterator[Row]:
    """The commands come first, as they start the ordering of the queue, which the pages then find done."""
    with closing(Myna(load_settings(config))) as app:
        assert app.kb.current.model
        for name, argument in (("stats", "week"), ("review", ""), ("review", "topics")):
            event = Event("telegram", "1", "command", Chat("2"), Person("2"), argument, name)
            yield _timed(f"`/{name} {argument}`".replace(" `", "`"), partial(routing.handle, app, event))
        while app.tasks.busy:
            time.sleep(0.1)
    with _signed_in(config) as client:
        for name, address in PAGES.items():
            yield _timed(name, partial(_fetch, client, address))
        yield _timed("That search, followed to the end of the log", partial(_follow, client, NOTHING))
        yield _timed("Labelling a question", _labeller(client))


def _timed(name: str, work: Callable[[], object]) -> Row:
    spans = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        spans.append(round(1000 * (time.perf_counter() - started)))
    return {"What": name, "First, ms": spans[0], "Median, ms": statistics.median(spans), "Slowest, ms": max(spans)}


@contextmanager
def _signed_in(config: Path) -> Iterator[httpx.Client]:
    command = [Path(sys.executable).with_name("myna"), "--config", config, "dashboard", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            link = httpx.URL(server.stdout.readline().split()[-1])
            with httpx.Client(base_url=link.join("/"), timeout=60, trust_env=False) as client:
                client.post(link)
                yield client
        finally:
            server.terminate()


def _fetch(client: httpx.Client, address: str) -> str:
    return client.get(address).raise_for_status().text


def _follow(client: httpx.Client, address: str) -> None:
    while older := re.search(r'href="([^"]+)" data-unfinished', _fetch(client, address)):
        address = html.unescape(older[1])


def _labeller(client: httpx.Client) -> Callable[[], object]:
    page = _fetch(client, "/inbox")
    ids = iter(re.findall(r'id="m(\d+)"', page))
    form = {"csrf": re.findall(r'name="csrf" value="(\w+)"', page)[0], "tag": "cancel_order"}
    accept = {"Accept": "application/json"}
    return lambda: client.post("/labels", data=form | {"id": next(ids)}, headers=accept).raise_for_status()
