"""The file that most people have: 14 intents of 4 patterns. Every other intent's messages are off-topic to it."""

import random
from collections.abc import Iterator

from benchmarks.harness import Bench, Row
from benchmarks.understanding import per_cent, scored, tests_of, trained
from nlp.faq.intents import OFF_TOPIC, Example

_DRAWS = 8
_INTENTS, _PATTERNS, _OTHERS = 14, 4, 400


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(["clinc150", "banking77", "massive_ko", "massive_zh"]):
        pool, tests, runs = bench.examples(name, "train_10"), tests_of(bench, name), []
        for draw in range(_DRAWS):
            chance = random.Random(draw)
            tags = chance.sample(sorted({tag for _, tag in pool}), _INTENTS)
            examples = [row for tag in tags for row in chance.sample([r for r in pool if r.tag == tag], _PATTERNS)]
            others = chance.sample([Example(text, OFF_TOPIC) for text, tag in tests if tag not in tags], _OTHERS)
            runs.append(scored(trained(examples), [test for test in tests if test.tag in tags] + others))
        yield {"Drawn from": name} | per_cent(*runs)
