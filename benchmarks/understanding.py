"""Accuracy and keeping quiet, at default settings."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row
from nlp.classifier import Classifier
from nlp.settings import ModelSettings
from nlp.training import train

SETS = {
    "clinc150": "train_10",
    "banking77": "train_10",
    "hint3_sofmattress": "train",
    "hint3_powerplay11": "train",
    "massive_ko": "train_10",
    "massive_zh": "train_10",
}


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(SETS):
        classifier = Classifier(train(bench.examples(name, SETS[name]), ModelSettings()), ModelSettings())
        test = bench.examples(name, "test")
        guesses = classifier.classify([text for text, _ in test])
        right = sum(guess.tag == tag for guess, (_, tag) in zip(guesses, test, strict=True))
        yield {"Set": name, "Accuracy": 100 * right / len(test)}
