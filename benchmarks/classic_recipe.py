"""The tutorial chatbot, by the same measures as `speed`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Row
from benchmarks.speed import ask_peer, table_row, tasks


def run(bench: Bench) -> Iterator[Row]:
    for name, examples, _, tests in tasks(bench):
        yield table_row(
            name, "Classic", tests, *ask_peer(bench.folder / name, examples, tests, Path(sys.executable), "classic")
        )
