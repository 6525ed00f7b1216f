"""What each kind of real chat text costs, as accuracy / answered right."""

import random
from collections.abc import Iterator, Sequence

from benchmarks.harness import Bench, Row
from benchmarks.messy import MESSES, nonsense
from benchmarks.understanding import per_cent, scored, trained
from nlp.classifier import Classifier
from nlp.faq.intents import Example

_SETS = ["clinc150", "banking77", "massive_ko", "massive_zh"]
_TRANSLATIONS = {"massive_ko": "massive_zh", "massive_zh": "massive_ko"}
_SAMPLE = 600


def run(bench: Bench) -> Iterator[Row]:
    columns = {name: _column(bench, name) for name in bench.chosen(_SETS)}
    for kind in dict.fromkeys(kind for column in columns.values() for kind in column):
        yield {"Messages": kind} | {name: column.get(kind) for name, column in columns.items()}


def _column(bench: Bench, name: str) -> dict[str, str]:
    chance = random.Random(0)
    classifier = trained(bench.examples(name, "train_10"))
    tests = chance.sample(bench.examples(name, "test"), _SAMPLE)
    column = {}
    for kind, mess in MESSES.items():
        messed = [Example(mess(text, chance), tag) for text, tag in tests]
        column[kind] = _cell(classifier, messed) if messed != tests or kind == "clean" else ""
    foreign = bench.examples(_TRANSLATIONS[name], "test") if name in _TRANSLATIONS else []
    column["another language"] = _cell(classifier, chance.sample(foreign, _SAMPLE)) if foreign else ""
    guesses = classifier.classify([nonsense(chance) for _ in range(1000)])
    column["nonsense answered, of 1,000"] = str(sum(guess.decision == "answer" for guess in guesses))
    return column | _uneven(bench.examples(name, "train"), bench.examples(name, "test"))


def _uneven(pool: Sequence[Example], tests: Sequence[Example]) -> dict[str, str]:
    """Nineteen intents of two patterns, beside one more that has two, or up to 200."""
    patterns = {tag: [row for row in pool if row.tag == tag] for tag in sorted({tag for _, tag in pool})}
    largest = max(patterns, key=lambda tag: len(patterns[tag]))
    chance = random.Random(0)
    tags = chance.sample([tag for tag in patterns if tag != largest], 19)
    small = [row for tag in tags for row in chance.sample(patterns[tag], 2)]
    asked = [test for test in tests if test.tag in tags]
    uneven = trained(small + patterns[largest][:200])
    return {
        "for intents of 2 patterns": _cell(trained(small + patterns[largest][:2]), asked),
        "the same, beside one of 100 to 200": _cell(uneven, asked),
        "for that large intent": _cell(uneven, [test for test in tests if test.tag == largest]),
    }


def _cell(classifier: Classifier, tests: Sequence[Example]) -> str:
    return "{Accuracy} / {Answered right}".format_map(per_cent(scored(classifier, tests)))
