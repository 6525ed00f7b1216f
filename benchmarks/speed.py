"""Myna beside Rasa: the whole training command, one message at a time, and memory."""

import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.forums import forum
from benchmarks.harness import Bench, Row
from benchmarks.project import Cost, Project, Session, finish
from benchmarks.understanding import SETS, per_cent, tests_of
from nlp.calibration import Guess
from nlp.encoder.sentences import load_encoder
from nlp.encoder.specs import ENGLISH
from nlp.evaluation.measures import measure
from nlp.faq.intents import Example
from nlp.settings import DEFAULT_ENCODER


def run(bench: Bench) -> Iterator[Row]:
    for encoder in (DEFAULT_ENCODER, ENGLISH.name):
        load_encoder(encoder)  # The download happens once a machine, and is no part of training.
    commands = []
    for name, examples, answers, tests in tasks(bench):
        messages = [text for text, _ in tests]
        if bench.rasa:
            yield table_row(
                name, "Rasa", tests, *ask_peer(bench.folder / f"{name}-diet", examples, tests, bench.rasa, "diet")
            )
        project = Project(bench.folder / name, examples, answers)
        training, session = project.run("train"), project.converse(messages)
        yield table_row(name, "Myna", tests, training, session)
        assert session.start_up
        together = project.messages_per_second(messages, session.start_up)
        project.write([*examples, *(Example(f"{text} again", tag) for text, tag in examples[:: len(examples) // 5])])
        commands.append(
            {
                "Set": name,
                "Retrain, s": project.run("train", "--force").seconds,
                "First answer, s": session.start_up,
                "Messages a second, together": round(together),
                "`--help`, s": project.run("--help").seconds,
            }
        )
    yield from commands


def tasks(bench: Bench) -> Iterator[tuple[str, Sequence[Example], Sequence[Example], Sequence[Example]]]:
    """Each set's name, examples, answers and test messages. A forum has its page alone, and is sent only posts."""
    for name in bench.chosen(SETS):
        yield name, bench.examples(name, SETS[name]), (), tests_of(bench, name)
    for name in bench.chosen(["support_ripgrep"]):
        trial = forum(bench.data / name, wordings=False)
        posts = [Example(text, tags[0]) for text, tags, kind in trial.messages if kind in ("post", "uncovered")]
        yield name, trial.examples, trial.answers, posts


def ask_peer(
    folder: Path, examples: Sequence[Example], tests: Sequence[Example], python: Path, peer: str
) -> tuple[Cost, Session]:
    """Its memory is one figure, for training and serving in one process."""
    folder.mkdir()
    task = {"examples": examples, "messages": [text for text, _ in tests]}
    (folder / "task.json").write_text(json.dumps(task))
    command = [str(python), "-m", f"benchmarks.peers.{peer}", "task.json", "result.json"]
    peak_mb = finish(command, folder, PYTHONPATH=str(Path(__file__).parent.parent)).peak_mb
    result = json.loads((folder / "result.json").read_bytes())
    return Cost(result["training"], peak_mb), Session(result["guesses"], result["latencies"], 0)


def table_row(name: str, system: str, tests: Sequence[Example], training: Cost, session: Session) -> Row:
    guesses = (Guess(tag, confidence, "answer", False, (), 0.0) for tag, confidence in session.guesses)
    shares = per_cent(measure(zip(tests, guesses, strict=True)))
    return {
        "Set": name,
        "System": system,
        "Accuracy": shares["Accuracy"],
        "Safe answers": shares["Safe answers"],
        "Training, s": training.seconds,
        "p50, ms": statistics.median(session.latencies) * 1000,
        "p99, ms": statistics.quantiles(session.latencies, n=100)[-1] * 1000,
        "Training, MB": training.peak_mb,
        "Serving, MB": session.peak_mb or None,
    }
