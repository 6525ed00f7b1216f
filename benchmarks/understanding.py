"""Accuracy and keeping quiet, at default settings."""

from collections.abc import Iterator, Sequence

from benchmarks.harness import Bench, Row
from nlp.classifier import Classifier
from nlp.evaluation.measures import Measures, measure
from nlp.faq.intents import Example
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
COLUMNS = {
    "Accuracy": "accuracy",
    "Safe answers": "safe_answers",
    "Answered right": "answered_right",
    "Answered wrong": "answered_wrong",
    "Butts in": "butts_in",
    "If overheard": "butts_in_overheard",
}


def run(bench: Bench) -> Iterator[Row]:
    by_caution = []
    for name in bench.chosen(SETS):
        archive, tests = train(bench.examples(name, SETS[name]), ModelSettings()), tests_of(bench, name)
        measures = scored(Classifier(archive, ModelSettings()), tests)
        yield {"Set": name} | per_cent(measures)
        for caution in ("low", "high") if measures.off_topic else ():
            shares = per_cent(scored(Classifier(archive, ModelSettings(caution=caution)), tests))
            del shares["Accuracy"], shares["Safe answers"]
            by_caution.append({"Set": name, "Caution": caution} | shares)
    yield from by_caution


def tests_of(bench: Bench, name: str) -> list[Example]:
    return bench.examples(name, "test") + bench.examples(name, "oos_test")


def trained(examples: Sequence[Example]) -> Classifier:
    return Classifier(train(examples, ModelSettings()), ModelSettings())


def scored(classifier: Classifier, tests: Sequence[Example]) -> Measures:
    return measure(zip(tests, classifier.classify([text for text, _ in tests]), strict=True))


def per_cent(*runs: Measures) -> dict[str, str]:
    """The mean of the runs, by column."""
    shares = {heading: [getattr(run, field) for run in runs] for heading, field in COLUMNS.items()}
    return {heading: "" if None in each else f"{100 * sum(each) / len(each):.1f}" for heading, each in shares.items()}
