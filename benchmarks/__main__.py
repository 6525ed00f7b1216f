"""Reruns the figures of docs/benchmarks.md, and prints them as Markdown tables."""

import argparse
import tempfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench, Row

# Each is a module of this package with a function `run(bench: Bench) -> Iterator[Row]`.
BENCHMARKS = [
    "forums",
    "drafts",
    "understanding",
    "typical",
    "confidence",
    "chat_text",
    "speed",
    "classic_recipe",
    "scale",
    "kinds",
    "generator",
    "documents",
    "loop",
    "lookup",
    "gate",
    "load",
    "million",
    "commands",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS, help="the benchmarks to run")
    parser.add_argument("--sets", nargs="+", default=[], metavar="SET", help="the data sets to use; all by default")
    parser.add_argument("--rasa", type=Path, metavar="PYTHON", help="a Python that has Rasa 3.6, to run as a peer")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    for name in options.only:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            rasa = options.rasa and options.rasa.absolute()
            bench = Bench(options.data.absolute(), Path(folder), tuple(options.sets), rasa)
            print_tables(import_module(f"benchmarks.{name}").run(bench))


def print_tables(rows: Iterable[Row]) -> None:
    """Prints each row as it comes. A row with other columns starts a new table."""
    columns: list[str] = []
    for row in rows:
        if list(row) != columns:
            columns = list(row)
            print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
        print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"
    return "" if value is None else str(value)


if __name__ == "__main__":
    main()
