"""All of clinc150, then many more intents, then ten times the examples."""

import os
import random
from collections.abc import Iterator, Sequence

from benchmarks.harness import Bench, Row
from benchmarks.project import Project
from benchmarks.speed import table_row
from nlp.faq.intents import Example

_SUBJECTS = ["", "at the hotel", "on my boat", "for school", "in the game", "as a nurse", "with my horse"]
_FILLERS = ["", "um", "well", "so", "now", "also", "actually", "anyway", "listen", "right"]


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(["clinc150"]):
        few, every, tests = (bench.examples(name, part) for part in ("train_10", "train", "test"))
        tenfold = [Example(f"{filler} {text}", tag) for filler in _FILLERS for text, tag in every]
        wide_tests = random.Random(0).sample(_with_subjects(tests), len(tests))
        for examples, asked in ((few, tests), (every, tests), (_with_subjects(few), wide_tests), (tenfold, tests)):
            size = f"{len(examples):,} examples, {len({tag for _, tag in examples}):,} intents"
            project = Project(bench.folder / size, examples)
            before = os.times()
            training = project.run("train")
            processor = sum(os.times()[2:4]) - sum(before[2:4])
            row = table_row(size, "Myna", asked, training, project.converse(text for text, _ in asked))
            kept = {heading: value for heading, value in row.items() if heading not in ("System", "Safe answers")}
            yield kept | {"Training, CPU s": processor}


def _with_subjects(examples: Sequence[Example]) -> list[Example]:
    """Each intent seven times over, told apart by a few more words."""
    return [Example(f"{text} {subject}", f"{tag} {subject}".strip()) for subject in _SUBJECTS for text, tag in examples]
