"""The commands and chat commands, on the starter FAQ and on 1,000 intents with a million messages."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from adapters.base import Chat, Event, Person, split_command
from benchmarks.harness import Bench, Row
from benchmarks.large_log import fill_log, write_faq
from benchmarks.project import MYNA, finish
from bot.app import Myna
from bot.commands import routing
from bot.settings import load_settings, starter_file

COMMANDS = (
    "train",
    "classify hello?",
    "log",
    "log --search zeppelin",
    "log --json",
    "label 1 oos",
    "eval",
    "export faq.xlsx",
    "import faq.xlsx --dry-run",
    "export log.csv --log",
    "doctor",
    "backup backup.db",
    "restore backup.db --replace",
)
CHAT = (
    "/ask how can I report it",
    "/help",
    "/faq",
    "/faq report",
    "/privacy",
    "/stats",
    "/review",
    "/review topics",
    "/label 2 oos",
    "/teach",
    "/teach report",
    "/teach Is there a zeppelin? | Not yet.",
    "/mod add 5",
    "/rollback",
)


def run(bench: Bench) -> Iterator[Row]:
    small, large = bench.folder / "small", bench.folder / "large"
    for folder in (small, large):
        folder.mkdir()
        (folder / "config.toml").write_text("[telegram]\nadmins = [1]\n", encoding="utf-8")
    (small / "intents.json").write_bytes(starter_file("intents.json"))
    write_faq(large / "intents.json")
    for folder, count in ((small, 300), (large, 1_000_000)):
        with closing(Myna(load_settings(folder / "config.toml"))) as app:
            fill_log(app, count)
    for command in COMMANDS:
        spans = [finish([MYNA, *command.split()], folder).seconds for folder in (small, large)]
        yield {"Command": f"`myna {command}`", "Starter FAQ, s": spans[0], "Large, s": spans[1]}
    few, many = dict(_in_chat(small)), dict(_in_chat(large))
    for line in few:
        yield {"In chat": f"`{line}`".replace("|", "\\|"), "Starter FAQ, ms": few[line], "Large, ms": many[line]}


def _in_chat(folder: Path) -> Iterator[tuple[str, int]]:
    """First calls, each after the background work of the one before has ended."""
    with closing(Myna(load_settings(folder / "config.toml"))) as app:
        app.kb.current.understand(["start"])
        events = {}
        for number, line in enumerate(CHAT):
            name, _, argument = split_command(line) or ("", "", "")
            events[line] = Event("telegram", f"c{number}", "command", Chat("1"), Person("1"), argument, name)
        events["/forget"] = Event("telegram", "p", "press", Chat("1"), Person("1"), name="erase:telegram:8019")
        for line, event in events.items():
            started = time.perf_counter()
            routing.handle(app, event)
            yield line, round(1000 * (time.perf_counter() - started))
            while app.tasks.busy:
                time.sleep(0.05)
