"""The reply generator beside its baselines, and what it costs, all through the `myna generator` commands."""

import json
import resource
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Row
from benchmarks.project import MYNA, finish
from nlp.formats import read_pairs

SETS = ("dialog_ko", "dialog_en_topical", "dialog_zh_kdconv")
_TIMED_PROMPTS = 200
_HEADINGS = {
    "name": "Replies",
    "chrf": "chrF",
    "bleu": "BLEU",
    "rouge_l": "ROUGE-L",
    "distinct": "Distinct",
    "unlike_nearest": "Unlike nearest",
    "new": "New",
}


def run(bench: Bench) -> Iterator[Row]:
    costs = []
    for name in bench.chosen(SETS):
        folder, train, test = bench.folder / name, bench.data / name / "train.csv", bench.data / name / "test.csv"
        folder.mkdir()
        before = _cpu_seconds()
        training = finish([MYNA, "generator", "train", train], folder)
        cpu_seconds = _cpu_seconds() - before
        scores = subprocess.check_output([MYNA, "generator", "eval", test, "--json"], cwd=folder)
        for row in map(json.loads, scores.splitlines()):
            yield {"Set": name, **{heading: row[key] for key, heading in _HEADINGS.items()}}
        latencies = _latencies(folder, [prompt for prompt, _ in read_pairs(test)[:_TIMED_PROMPTS]])
        costs.append(
            {
                "Set": name,
                "Pairs": len(read_pairs(train)),
                "Training, s": round(training.seconds),
                "Training, CPU s": round(cpu_seconds),
                "Training, MB": training.peak_mb,
                "Reply p50, ms": 1000 * float(np.percentile(latencies, 50)),
                "Reply p99, ms": 1000 * float(np.percentile(latencies, 99)),
            }
        )
    yield from costs


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _latencies(folder: Path, prompts: Sequence[str]) -> list[float]:
    command = [MYNA, "generator", "chat"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:

        def ask(prompt: str) -> float:
            assert process.stdin and process.stdout
            sent = time.perf_counter()
            process.stdin.write(f"{' '.join(prompt.split())}\n".encode())
            process.stdout.readline()
            return time.perf_counter() - sent

        ask("a first prompt, which has to wait for the model")
        return [ask(prompt) for prompt in prompts]
