"""A model keeps the tags that it was trained with. Here it answers under today's, from the moment of a rename."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace

from nlp.classifier import Classifier
from nlp.guess import Guess
from nlp.settings import ModelSettings


class RenamedClassifier(Classifier):
    def __init__(self, archive: bytes, settings: ModelSettings, names: Mapping[str, str]) -> None:
        super().__init__(archive, settings)
        self.names = names
        """Today's tag for each one that has changed."""

    def classify(self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None) -> list[Guess]:
        if not (names := self.names):
            return super().classify(texts, blocked)
        blocked = blocked and [
            [tag for tag in self.tags if names.get(tag, tag) in tags] if tags else () for tags in blocked
        ]
        return [_renamed(guess, names) for guess in super().classify(texts, blocked)]

    def classify_unseen(self, texts: Sequence[str]) -> list[Guess | None]:
        # It calls `classify` for some texts, whose guesses must not be renamed twice.
        as_trained = copy(self)
        as_trained.names = {}
        return [guess and _renamed(guess, self.names) for guess in Classifier.classify_unseen(as_trained, texts)]


def _renamed(guess: Guess, names: Mapping[str, str]) -> Guess:
    """Intents that were merged stand once, with the better score."""
    ranking: dict[str, float] = {}
    for tag, score in guess.ranking:
        ranking.setdefault(names.get(tag, tag), score)
    best, *also = dict.fromkeys(names.get(tag, tag) for tag in (guess.tag, *guess.also))
    return replace(guess, tag=best, ranking=tuple(ranking.items()), also=tuple(also))
