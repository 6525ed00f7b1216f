"""The tutorial chatbot, by the same measures as `speed`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row
from benchmarks.speed import ask_peer, table_row
from benchmarks.understanding import SETS, tests_of


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(SETS):
        yield table_row(name, "Classic", tests_of(bench, name), *ask_peer(bench, name, Path(sys.executable), "classic"))
