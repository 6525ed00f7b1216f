"""A bot whose every reply names the question that it answers."""

import asyncio
import itertools
import re
import socket
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

import aiohttp

from bot.store import event_queue
from bot.store.database import Database
from tests.bot import community
from tests.installed import Installation

ADMIN = 1
MODEL = {"encoder": "none"}
FAQ = {
    "entities": {"ticket": {"regex": "\\bT\\d{6}\\b", "examples": ["T100001", "T204817"]}},
    "intents": [
        *community.FAQ["intents"],
        {
            "tag": "ticket",
            "patterns": ["any news on ticket {ticket}", "status of ticket {ticket}", "any news on my ticket"],
            "slots": {"ticket": {"required": True}},
            "responses": ["Ticket {ticket} is open."],
        },
    ],
}

_tickets = (f"T{number}" for number in itertools.count(300_000))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (await met if asyncio.iscoroutine(met := condition()) else met):
            await asyncio.sleep(0.02)


def children(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return [int(pid) for task in tasks for pid in _read(task / "children").split()]


def is_gone(pid):
    return _read(Path(f"/proc/{pid}/stat")).rpartition(") ")[2][:1] in ("", "Z")


def _read(path):
    try:
        return path.read_text()
    except OSError:
        return ""


class Shop(Installation):
    def __init__(self, folder, *platforms, database_url="", **tables):
        self.port, self.url, self._tokens = free_port(), database_url, [platform.token for platform in platforms]
        for platform in platforms:
            tables[platform.platform] = platform.settings(admins=[ADMIN], **tables.get(platform.platform, {}))
        super().__init__(folder, FAQ, database_url=database_url, model=MODEL, monitoring={"port": self.port}, **tables)

    async def get(self, path):
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
                return response.status, await response.text()
        except aiohttp.ClientConnectionError:
            return None, ""

    async def health_becomes(self, status):
        async def is_so():
            return (await self.get("/healthz"))[0] == status

        await until(is_so)

    async def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", (await self.get("/metrics"))[1], re.MULTILINE)
        return found and float(found[1])

    async def metric_becomes(self, name, value, seconds=60):
        async def is_so():
            return await self.metric(name) == value

        await until(is_so, seconds)

    @contextmanager
    def database(self):
        with closing(Database(self.folder / "data", self.url)) as db:
            yield db

    def waiting(self):
        with self.database() as db, db.read() as connection:
            return event_queue.count(connection)

    async def stop(self, process, signal):
        process.send_signal(signal)
        assert await asyncio.wait_for(process.wait(), 10) == 0
        self.check_log()

    def check_log(self):
        for private in (*self._tokens, "news on", "Traceback"):
            assert private not in self.stderr


class Customers:
    """People who each ask about several tickets."""

    def __init__(self, platform):
        self.platform, self.asked = platform, defaultdict(list)

    def ask(self, count, people=100):
        for number in range(count):
            user, ticket = 1000 + number % people, next(_tickets)
            self.asked[user].append(ticket)
            self.platform.dm(user, f"any news on ticket {ticket}")

    @property
    def replies(self):
        return [(sent.chat, found[0]) for sent in self.platform.sent if (found := re.search(r"T\d{6}", sent.text))]

    @property
    def unanswered(self):
        return sum(map(len, self.asked.values())) - len(set(self.replies))

    @property
    def repeats(self):
        return len(self.replies) - len(set(self.replies))

    async def all_answered(self, seconds=60):
        """Each person in the order of their questions."""
        await until(lambda: not self.unanswered, seconds)
        answered = defaultdict(list)
        for user, ticket in dict.fromkeys(self.replies):
            answered[user].append(ticket)
        assert answered == self.asked

    async def all_logged_once(self, shop):
        logged = Counter(row["text"].split()[-1] for row in await shop.json("log") if "news on" in row["text"])
        assert logged == Counter(itertools.chain(*self.asked.values()))
