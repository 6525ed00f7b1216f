"""Cross-validation: each example guessed by a model that saw neither it nor a duplicate of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from nlp import InputError
from nlp.classifier import Classifier, text_key
from nlp.evaluation.measures import Outcome
from nlp.faq.intents import Example
from nlp.features.tidying import tidy
from nlp.settings import ModelSettings
from nlp.training import train

FOLDS = 5


def duplicates(examples: Iterable[Example]) -> list[list[Example]]:
    """The examples grouped by their text as a model reads it, with one for each tag that the text stands under."""
    groups: dict[int, dict[str, Example]] = defaultdict(dict)
    for example in examples:
        groups[text_key(tidy(example.text))].setdefault(example.tag, example)
    return [list(group.values()) for group in groups.values()]


def distinct(examples: Iterable[Example]) -> list[Example]:
    """Each text once. One that stands under two tags has no right answer, and is left out."""
    return [group[0] for group in duplicates(examples) if len(group) == 1]


def folds(examples: Iterable[Example]) -> Iterator[tuple[list[Example], list[Example]]]:
    """Pairs of examples to learn from and examples to test on, with each intent spread evenly over the tests."""
    rows = sorted(distinct(examples), key=lambda example: (example.tag, text_key(tidy(example.text))))
    if len(rows) < 2:
        raise InputError("Cross-validation needs at least two different patterns. Add some.")
    count = min(FOLDS, len(rows))
    for fold in range(count):
        yield [row for place, row in enumerate(rows) if place % count != fold], rows[fold::count]


def cross_validate(
    examples: Sequence[Example], classifier: Classifier, settings: ModelSettings, progress: Callable[[str], None]
) -> list[Outcome]:
    """By the leave-one-out guesses in the classifier's archive where it has them all, else by training again."""
    rows = distinct(examples)
    guesses = classifier.classify_unseen([row.text for row in rows])
    outcomes = [(row, guess) for row, guess in zip(rows, guesses, strict=True) if guess]
    if len(outcomes) == len(rows) > 1:
        return outcomes
    outcomes = []
    for number, (learned, tested) in enumerate(folds(rows), 1):
        progress(f"Cross-validating: round {number}")
        guessed = Classifier(train(learned, settings), settings).classify([row.text for row in tested])
        outcomes += zip(tested, guessed, strict=True)
    return outcomes
