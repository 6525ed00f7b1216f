"""The confusion matrix, which holds only its filled cells and so grows with the messages, not the intents squared."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlp.evaluation.measures import Outcome
from nlp.faq.intents import OFF_TOPIC

FITTING = 30
"""So many intents fit on a screen."""

Counts = Mapping[tuple[str, str], int]


@dataclass(frozen=True)
class Cell:
    column: int
    guessed: str
    count: int
    share: float
    """Of all messages of the row's intent."""


Matrix = dict[str, list[Cell]]
"""A row for each true intent. The columns are the guesses, in the same order."""


def matrices(outcomes: Sequence[Outcome]) -> dict[str, Matrix]:
    """By heading: the whole matrix, after a close-up of the worst confusions if it is too large to take in."""
    counts = Counter((tag, guess.tag) for (_, tag), guess in outcomes if tag != OFF_TOPIC)
    mistakes = [pair for pair, _ in counts.most_common() if pair[0] != pair[1]]
    tags = sorted({tag for pair in counts for tag in pair})
    found = {f"All {len(tags):,} intents": _matrix(tags, counts)} if tags else {}
    if len(tags) <= FITTING or not mistakes:
        return found
    worst: dict[str, None] = {}
    for pair in mistakes:
        if len(widened := worst | dict.fromkeys(pair)) > FITTING:
            break
        worst = widened
    return {f"The {len(worst)} most confused intents": _matrix(list(worst), counts)} | found


def _matrix(tags: Sequence[str], counts: Counts) -> Matrix:
    columns = {tag: column for column, tag in enumerate(tags)}
    totals: Counter[str] = Counter()
    for (tag, _), count in counts.items():
        totals[tag] += count
    rows: Matrix = {tag: [] for tag in tags}
    for (tag, guessed), count in counts.items():
        if tag in columns and guessed in columns:
            rows[tag].append(Cell(columns[guessed], guessed, count, count / totals[tag]))
    return rows
