"""Myna as its owner meets it: a folder with an intents file, and the `myna` command."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nlp.faq.intents import Example

MYNA = Path(sys.executable).with_name("myna")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: int


@dataclass(frozen=True)
class Session:
    """Messages sent one at a time."""

    guesses: list[tuple[str, float]]
    latencies: list[float]
    peak_mb: int
    start_up: float | None = None


def finish(command: Sequence[str | Path], folder: Path, **environment: str) -> Cost:
    began = time.perf_counter()
    with (folder / "output.log").open("w+") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)
        peak_mb = _watch(process)
        log.seek(0)
        if process.returncode:
            sys.exit(f"{command[0]} failed:\n{log.read()[-2000:]}")
    return Cost(time.perf_counter() - began, peak_mb)


def _watch(process: subprocess.Popen[Any]) -> int:
    """Waits for the process, and returns its peak memory."""
    peak_mb = 0
    while process.poll() is None:
        peak_mb = max(peak_mb, _peak_mb(process))
        time.sleep(0.02)
    return peak_mb


def _peak_mb(process: subprocess.Popen[Any]) -> int:
    """From /proc, since the figure in `rusage` counts the parent's memory from before the fork."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM")), 0)


def write_intents(
    folder: Path, examples: Iterable[Example], response: str = "{}", answers: Iterable[Example] = ()
) -> None:
    """An intent's response is its answer, or else `response` filled with its tag."""
    patterns = defaultdict(list)
    for text, tag in examples:
        patterns[tag].append(text)
    responses = {tag: response.format(tag) for tag in patterns} | {tag: text for text, tag in answers}
    intents = [{"tag": tag, "patterns": texts, "responses": [responses[tag]]} for tag, texts in patterns.items()]
    (folder / "intents.json").write_text(json.dumps({"intents": intents}))


class Project:
    def __init__(self, folder: Path, examples: Iterable[Example], answers: Sequence[Example] = ()) -> None:
        self.folder, self._answers = folder, answers
        folder.mkdir()
        self.write(examples)

    def write(self, examples: Iterable[Example]) -> None:
        write_intents(self.folder, examples, answers=self._answers)

    def run(self, *arguments: str) -> Cost:
        return finish([MYNA, *arguments], self.folder)

    def converse(self, messages: Iterable[str]) -> Session:
        """Through `myna classify --json`, waiting for each answer before sending the next line."""
        began = time.perf_counter()
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([MYNA, "classify", "--json"], cwd=self.folder, **pipes) as process:

            def ask(message: str) -> tuple[tuple[str, float], float]:
                assert process.stdin and process.stdout
                sent = time.perf_counter()
                process.stdin.write(f"{' '.join(message.split())}\n".encode())
                process.stdin.flush()
                answer = json.loads(process.stdout.readline())
                return (answer["intent"], answer["confidence"]), time.perf_counter() - sent

            ask("a first message, which has to wait for the model")
            start_up = time.perf_counter() - began
            guesses, latencies = zip(*map(ask, messages), strict=True)
            return Session(list(guesses), list(latencies), _peak_mb(process), start_up)

    def messages_per_second(self, messages: Sequence[str], start_up: float) -> float:
        """When they all arrive together."""
        lines = "".join(f"{' '.join(message.split())}\n" for message in messages).encode()
        began = time.perf_counter()
        subprocess.run([MYNA, "classify", "--json"], cwd=self.folder, input=lines, capture_output=True, check=True)
        return len(messages) / (time.perf_counter() - began - start_up)
