"""Which questions are worth a moderator's label."""

from collections.abc import Sequence

from nlp.guess import Guess


def usefulness(guess: Guess) -> float:
    """From 0 to 1: what one asking adds to a question's priority."""
    return (1 - guess.margin) ** 2


def order(guesses: Sequence[Guess], priorities: Sequence[float]) -> list[int]:
    """The questions' places, the most useful first."""
    return sorted(range(len(guesses)), key=lambda place: -priorities[place] - usefulness(guesses[place]))
